// SPDX-License-Identifier: MIT
/*
 * A long queue of kernels, each of which needs what the one before it leaves late: after it has let
 * its successor start, or in a kernel that it launches. It says whether they kept their order.
 */
#include <stdio.h>

#define ROUNDS 100
#define LATE_CYCLES 200000

static __device__ unsigned int word;

static __device__ void add_late(unsigned int value)
{
	unsigned int before = word;

	for (long long start = clock64(); clock64() - start < LATE_CYCLES;)
		;
	word = 3 * before + value;
}

static __global__ void child(unsigned int value)
{
	add_late(value);
}

static __global__ void parent(unsigned int value)
{
	child<<<1, 1>>>(value);
}

static __global__ void dependent(unsigned int value)
{
#if __CUDA_ARCH__ >= 900
	cudaTriggerProgrammaticLaunchCompletion();
	cudaGridDependencySynchronize();
#endif
	add_late(value);
}

int main(void)
{
	cudaLaunchAttribute early = {};
	cudaLaunchConfig_t config = { 1, 1, 0, NULL, &early, 1 };
	unsigned int result = 0, wanted = 0;

	early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
	early.val.programmaticStreamSerializationAllowed = 1;
	for (unsigned int i = 0; i < 4 * ROUNDS; i++) {
		if (i % 4 == 0)
			parent<<<1, 1>>>(i);
		else if (i % 4 == 1)
			child<<<1, 1>>>(i);
		else
			cudaLaunchKernelEx(&config, dependent, i);
		wanted = 3 * wanted + i;
	}
	cudaMemcpyFromSymbol(&result, word, sizeof(result));
	puts(result == wanted ? "in order" : "out of order");
	return cudaGetLastError() != cudaSuccess;
}
