// SPDX-License-Identifier: MIT
/* A kernel with CALLS calls, to be compiled and measured. The fourth has other widths. */
#include <stdio.h>

#define CALL(number)           \
	if (CALLS >= (number)) \
	printf(#number ": %u,%d\n", (unsigned int)threadIdx.x, values[threadIdx.x])

extern "C" __global__ void kernel(int *values)
{
	values[threadIdx.x] *= 3;
	CALL(1);
	CALL(2);
	CALL(3);
	if (CALLS >= 4)
		printf("%u,%lld\n", (unsigned int)threadIdx.x, (long long)values[threadIdx.x]);
}
