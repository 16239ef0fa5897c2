// SPDX-License-Identifier: MIT
#include <stdio.h>

__device__ void linked_function(void)
{
	printf("device: linked\n");
}

static __global__ void second(void)
{
	printf("device: second\n");
}

void launch_second(void)
{
	second<<<1, 1>>>();
}
