# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced after tap.sh by a script whose tests all need an NVIDIA GPU.

nvidia-smi -L 2>/dev/null | grep -q ^GPU || skip_all "no NVIDIA GPU"
command -v nvcc >/dev/null || skip_all "no nvcc"

# CUDA maps memory into the gap that AddressSanitizer keeps, and frees nothing at exit.
export ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0

has_hook() {
	[ -e "$GPF_BUILD/lib/gpu-printf/libgpuprintf-cuda-hook.so" ]
}

need_hook() {
	has_hook || skip_all "built without the CUDA hook"
}
