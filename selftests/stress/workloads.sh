# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The nine workloads as tests. The script that sources this defines `stress WORKLOAD`.

# run_checked PROGRAM WORKLOAD BYTES BLOCKS THREADS [ARG...]
run_checked() {
	timeout 300 "$@" 2>err | "$GPF_BUILD/selftests/stress/check" "${@:2}" >&3 ||
		fail "$*: $(cat err)"
	expect_empty err
}

test_1_a_constant() { stress 1; }
test_2_even_and_odd_threads_differ() { stress 2; }
test_3_only_even_threads() { stress 3; }
test_4_return_values_add_up() { stress 4; }
test_5_dependent_arithmetic() { stress 5; }
test_6_atomics_on_shared_memory() { stress 6; }
test_7_precisions_0_to_10() { stress 7; }
test_8_block_sums_over_many_launches() { stress 8; }
test_9_phases_between_barriers() { stress 9; }

# For the totals, which go out as TAP comments.
exec 3>&1
