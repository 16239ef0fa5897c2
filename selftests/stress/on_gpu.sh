#!/bin/bash
# SPDX-License-Identifier: MIT
# The stress workloads at full size on an NVIDIA GPU. GPF_STRESS_BYTES sets another size.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/cuda/need.sh"
. "$SELFTESTS/stress/workloads.sh"

stress() {
	run_checked "$GPF_BUILD/selftests/stress/on_gpu" "$1" "${GPF_STRESS_BYTES:-1250000000}" 512 512
}

run_tests "$@"
