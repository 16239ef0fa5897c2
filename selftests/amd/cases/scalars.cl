// SPDX-License-Identifier: MIT
// Much of this is what ROCclr's decoder gets wrong.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(int one, int item)
{
	printf("100%% of %d is 100%%\n", one);
	printf("no arguments: 5%%\n");
	printf("[% d] [%hhd] [%hu] [%ld] [%#x] [%c]\n", 7 * one, (char)(-5 * one), -one, -1L << 40,
	       255, 'x');
	printf("char2 hh hl %d\n", 1000 * one);
	printf("[%f] [%e] [%g] [%f]\n", 0.5f * one, 0.5f * one, 0.1 * one, (half)one * 1.5h);
	printf("[%+8f] [%-6e] [%G]\n", INFINITY * one, -INFINITY * one, NAN);
	printf("");
	printf("a:b\t\\q \a\b\f\r\v é\n");
	printf("surplus %d\n", one, 2, 3);
	printf("no newline");
}
