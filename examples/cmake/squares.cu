// SPDX-License-Identifier: MIT
/* An ordinary CUDA program. Only its build says that it prints through gpu_printf. */
#include <stdio.h>

static __global__ void squares(void)
{
	printf("%u squared is %u\n", threadIdx.x, threadIdx.x * threadIdx.x);
}

int main(void)
{
	squares<<<1, 4>>>();
	return cudaDeviceSynchronize() != cudaSuccess;
}
