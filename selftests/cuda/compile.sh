#!/bin/bash
# SPDX-License-Identifier: MIT
# What nvcc makes of our headers and flags. This needs no GPU.
. "$(dirname "$0")/../tap.sh"

command -v nvcc >/dev/null || skip_all "no nvcc"

# compile FLAG...: with the drop-in
compile() {
	# shellcheck disable=SC2046 # the flags are several words
	expect_status 0 nvcc -arch=sm_90 $(gpu-printf flags --nvcc --drop-in --cflags) "$@"
}

test_a_call_knows_its_own_line() {
	cat >place.cu <<-'END'
		__global__ void kernel(const char *format)
		{
		#line 7001
			printf("%d\n", 1);
			gpu_printf(format, 2);
		}
	END
	compile -ptx place.cu
	expect_match ', 7001;' place.ptx
	expect_match ', 7002;' place.ptx
}

test_a_wrong_format_is_warned_of() {
	printf '__global__ void kernel(void) { gpu_printf("%%s", 1); }\n' >wrong.cu
	compile -ptx wrong.cu
	expect_match 'wrong.cu\(1\): warning .*format string' err
}

test_a_kernel_that_prints_fits_the_largest_block() {
	compile -cubin --resource-usage "$SELFTESTS/cuda/drop_in/second_file.cu"
	expect_match 'Used [0-9]+ registers' err
	expect_equal "" "$(grep -Eo 'Used [0-9]+' err | awk '$2 > 65536 / 1024')"
}

run_tests "$@"
