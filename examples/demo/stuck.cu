// SPDX-License-Identifier: MIT
/* A kernel that does some steps, and then hangs for a minute. It is CUDA and HIP alike. */
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaDeviceSynchronize hipDeviceSynchronize
#endif

#include <gpu_printf/printf.h>

#define HALF_A_SECOND 1000000000ll /* in cycles, roughly */

static __device__ void spin(long long cycles)
{
	for (long long start = clock64(); clock64() - start < cycles;)
		;
}

static __global__ void halve(void)
{
	int thread = threadIdx.x;
	float error = 1 + thread;

	for (int step = 1; step <= 3; step++) {
		spin(HALF_A_SECOND);
		error /= 2;
		gpu_printf("thread %d: step %d, error %.4f\n", thread, step, error);
	}
	gpu_printf("thread %d: waiting for a flag that nobody sets\n", thread);
	spin(120 * HALF_A_SECOND);
}

int main(void)
{
	halve<<<1, 4>>>();
	return cudaDeviceSynchronize() != 0;
}
