#!/bin/bash
# SPDX-License-Identifier: MIT
# The stress workloads at full size on an AMD GPU. GPF_STRESS_BYTES sets another size.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/hip/need.sh"
. "$SELFTESTS/stress/workloads.sh"

stress() {
	run_checked "$GPF_BUILD/selftests/hip/stress" "$1" "${GPF_STRESS_BYTES:-1250000000}" 512 512
}

run_tests "$@"
