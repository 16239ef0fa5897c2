#!/bin/bash
# SPDX-License-Identifier: MIT
# The stress workloads, small, on the stand-in for a GPU, through a ring that they fill many times.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/stress/workloads.sh"

bytes=${GPF_STRESS_BYTES:-400000}

stress() {
	export GPU_PRINTF_SIZE=64K
	run_checked "$GPF_BUILD/selftests/stress/on_waves" "$1" "$bytes" 4 96 32
	run_checked "$GPF_BUILD/selftests/stress/on_waves" "$1" "$bytes" 3 150 64 "$1"
}

test_the_check_refuses_a_lost_repeated_moved_or_changed_line() {
	local damage

	"$GPF_BUILD/selftests/stress/on_waves" 9 10000 1 8 >text
	# shellcheck disable=SC2016
	for damage in 5d 5p '8{h;d};9G' '5s/,/,1/' '$s/$/0/'; do
		sed "$damage" text >damaged
		expect_status 1 "$GPF_BUILD/selftests/stress/check" 9 10000 1 8 <damaged
	done
}

run_tests "$@"
