# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced after tap.sh by a script whose tests all need an AMD GPU.

[ -e /dev/kfd ] || skip_all "no AMD GPU"
[ -w /dev/kfd ] || skip_all "cannot open /dev/kfd (join the group that owns it)"
[ -x "$GPF_BUILD/selftests/hip/writer" ] || skip_all "no hipcc, or no ROCr headers"

# HIP frees little at exit.
export ASAN_OPTIONS=detect_leaks=0
