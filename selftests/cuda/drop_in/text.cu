// SPDX-License-Identifier: MIT
/* One thread spells printf in several ways, and gives it types that CUDA's printf gets wrong. */
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "cuda/cuda.h"

struct fixed {
	__host__ __device__ constexpr operator int() const
	{
		return 128;
	}
};

static __global__ void say(float value)
{
	printf("device: plain\n");
	(printf)("device: in %s\n", "parentheses");
	std::printf("device: %g %g %g %d\n", __float2half(value), __float2bfloat16(value),
		    __nv_fp8_e4m3(value), fixed());
}

int main(void)
{
	say<<<1, 1>>>(1.5f);
	MUST(cudaDeviceSynchronize());
	return 0;
}
