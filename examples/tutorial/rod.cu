// SPDX-License-Identifier: MIT
/* Heat spreads along a rod, one thread a cell. It hangs: docs/tutorial.md finds out why. */
#include <stdio.h>

#define BLOCKS 8
#define THREADS 128
#define CELLS (BLOCKS * THREADS)
#define STEPS 1000
#define HEATER 717
#define ROOM 20.0f
#define MELTING 660.0f

static __device__ volatile float rod[2][CELLS];
static __device__ unsigned int arrived;

static __device__ void wait_for_all(int step)
{
	printf("step %d: waiting for the others\n", step);
	__threadfence();
	atomicAdd(&arrived, 1);
	__syncthreads();
	while (threadIdx.x == 0 && atomicAdd(&arrived, 0) < (step + 1u) * CELLS)
		__nanosleep(1000);
	__syncthreads();
}

static __device__ float old_heat(int step, int cell)
{
	return step && cell >= 0 && cell < CELLS ? rod[step % 2][cell] : ROOM;
}

static __global__ void heat(void)
{
	int cell = blockIdx.x * THREADS + threadIdx.x;

	for (int step = 0; step < STEPS; step++) {
		float sides = old_heat(step, cell - 1) + old_heat(step, cell + 1);
		float now = old_heat(step, cell) / 2 + sides / 4 + (cell == HEATER ? 24 : 0);

		printf("step %d: cell %d is at %.1f\n", step, cell, now);
		if (now > MELTING)
			return; /* a molten cell gets no hotter */
		rod[(step + 1) % 2][cell] = now;
		wait_for_all(step);
	}
}

int main(void)
{
	cudaError_t error = cudaLaunchCooperativeKernel((void *)heat, BLOCKS, THREADS, NULL);

	if (error == cudaSuccess)
		error = cudaDeviceSynchronize();
	if (error != cudaSuccess)
		fprintf(stderr, "rod: %s\n", cudaGetErrorString(error));
	return error != cudaSuccess;
}
