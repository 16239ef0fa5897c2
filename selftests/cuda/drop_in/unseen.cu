// SPDX-License-Identifier: MIT
/* A launch that goes past the glue, as one by a prebuilt library does. */
#include <stdio.h>

#include "cuda/cuda.h"

extern "C" cudaError_t __real_cudaLaunchKernel(const void *, dim3, dim3, void **, size_t,
					       cudaStream_t);

static __global__ void kernel(void)
{
	printf("%d %.2f %s %lld %c\n", -1, 2.5f, "three", 4ll << 40, '5');
}

int main(void)
{
	MUST(__real_cudaLaunchKernel((void *)kernel, 1, 1, NULL, 0, 0));
	MUST(cudaDeviceSynchronize());
	return 0;
}
