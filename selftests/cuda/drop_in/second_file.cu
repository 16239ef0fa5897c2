// SPDX-License-Identifier: MIT
#include <stdio.h>

__device__ void linked_function(void)
{
	printf("device: linked\n");
}

/* It keeps many registers across the call, and still has to fit the largest block. */
static __global__ void second(int rounds)
{
	float kept[24];

	for (int i = 0; i < 24; i++)
		kept[i] = threadIdx.x + i;
	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < 24; i++)
			kept[i] *= kept[(i + 1) % 24];
		if (!round && !kept[0])
			printf("device: second\n");
	}
}

void launch_second(void)
{
	second<<<1, 1024>>>(2);
}
