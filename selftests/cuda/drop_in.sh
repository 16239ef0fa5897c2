#!/bin/bash
# SPDX-License-Identifier: MIT
# Unchanged CUDA programs, built with the drop-in's flags, on an NVIDIA GPU.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/cuda/need.sh"
. "$SELFTESTS/cuda/launches.sh"

programs=$GPF_BUILD/selftests/cuda/drop_in

# expect_split PROGRAM HOST_LINES DEVICE_LINE...: only our lines can be sent to a file
expect_split() {
	GPU_PRINTF_OUTPUT=ours expect_status 0 timeout 60 "$1"
	expect_empty err
	expect_equal "$2" "$(cat out)"
	diff <(printf 'device: %s\n' "${@:3}") ours
}

test_every_launch_and_wait_keeps_order_with_stdout() {
	check_launches "$programs/launches"
}

test_per_thread_default_streams() {
	check_launches "$programs/launches_per_thread"
}

test_host_functions_and_blocking_launches_keep_order() {
	check_order "$programs/order"
}

conversions="[3.14] [   42] [7] [44]"

test_several_files_and_host_printf() {
	expect_split "$programs/two_files" "host: $conversions" \
		first "returned 14" "$conversions" second
}

test_relocatable_device_code() {
	expect_split "$programs/two_files_rdc" "host: $conversions" \
		first "returned 14" "$conversions" linked second
}

test_a_debug_build() {
	expect_split "$programs/two_files_debug" "host: $conversions" \
		first "returned 14" "$conversions" second
}

test_every_spelling_keeps_its_order_and_small_floats_their_values() {
	expect_split "$programs/text" "" plain "in parentheses" "1.5 1.5 1.5 128"
}

test_thrust_cub_fmt_and_constexpr() {
	[ -x "$programs/libraries" ] || skip "no fmt headers"
	expect_split "$programs/libraries" "host: fmt 1" "thrust 5" "cub 2016" "constexpr -1"
}

test_a_program_that_never_prints() {
	expect_status 0 timeout 60 "$programs/silent"
	expect_equal "no context" "$(cat out err)"
	expect_status 0 timeout 60 "$programs/silent" launch
	expect_equal context "$(cat out err)"
	expect_no_queues
}

test_the_queue_is_made_before_a_timed_launch() {
	expect_status 0 timeout 60 "$programs/timed"
	expect_equal 1 "$(cat out err)"
}

test_an_unseen_launch_goes_to_cudas_printf() {
	expect_status 0 timeout 60 "$programs/unseen"
	expect_equal "-1 2.50 three 4398046511104 5" "$(cat out err)"
}

# expect_assert COMMAND...
expect_assert() {
	expect_status 3 timeout 60 "$@" "$programs/asserts"
	expect_equal "before the assert" "$(cat out)"
	expect_equal 3 "$(grep -c 'Assertion .threadIdx.x < limit. failed' err)"
	gpu-printf show 2>&1 | grep Assertion >shown
	expect_equal 1 "$(wc -l <shown)"
	expect_match 'asserts.cu:11: .* failed. 3 threads \(block 0 thread 29-31\)' shown
}

test_a_failed_assert_is_cudas_and_ours() {
	expect_assert
}

test_under_run_each_line_comes_once() {
	[ -e "$GPF_BUILD/lib/gpu-printf/libgpuprintf-cuda-hook.so" ] || skip "built without the CUDA hook"
	expect_assert gpu-printf run --untested --
}

test_a_launch_with_too_many_registers_gets_a_note() {
	expect_status 3 timeout 60 "$programs/crowded"
	expect_match 'too many registers.*__launch_bounds__' err
}

test_cmake_package() {
	command -v cmake >/dev/null || skip "no cmake"
	use_plain_build
	cmake -S "$GPF_SOURCE/examples/cmake" -B . -DCMAKE_PREFIX_PATH="$GPF_BUILD"
	cmake --build .
	GPU_PRINTF_OUTPUT=ours timeout 60 ./squares
	diff <(for i in {0..3}; do echo "$i squared is $((i * i))"; done) ours
}

test_pytorch_extension() {
	python3 -c 'import torch' 2>/dev/null || skip "no PyTorch"
	use_plain_build
	PYTHONPATH=$GPF_BUILD/python TORCH_EXTENSIONS_DIR=$GPF_BUILD/torch \
		expect_status 0 timeout 400 python3 "$GPF_SOURCE/examples/pytorch/peek.py"
	diff <(echo before && printf 'x[%d] = %.2f\n' 0 0 1 0.5 2 1 3 1.5 && echo after) out
}

run_tests "$@"
