// SPDX-License-Identifier: MIT
/* Two streams work through batches, and never print. docs/tutorial.md finds a fault and a hang. */
#include <stdio.h>
#include <vector>

#define BATCHES 150
#define ITEMS (1 << 18)
#define WORDS 1000
#define UNKNOWN 0xffffffffu

static __device__ unsigned int ids[BATCHES][ITEMS];
static __device__ float counts[WORDS], weights[BATCHES][ITEMS];

static __global__ void look_up(int batch, bool checks)
{
	for (int i = threadIdx.x; i < ITEMS; i += blockDim.x) {
		unsigned int id = ids[batch][i];

		weights[batch][i] = checks && id == UNKNOWN ? -1 : counts[id] + 1;
	}
}

static __global__ void take_roots(int batch)
{
	for (int i = threadIdx.x; i < ITEMS; i += blockDim.x) {
		float square = weights[batch][i], root = 3;

		while (fabsf(root * root - square) > 0.001f)
			root = (root + square / root) / 2;
		weights[batch][i] = root;
	}
}

int main(int argc, char **)
{
	std::vector<unsigned int> words(BATCHES * ITEMS, WORDS / 2);
	cudaStream_t loading, solving;
	cudaEvent_t loaded;
	cudaError_t error;

	words[79 * ITEMS - 1] = UNKNOWN;
	cudaMemcpyToSymbol(ids, words.data(), sizeof(ids));
	cudaStreamCreate(&loading);
	cudaStreamCreate(&solving);
	cudaEventCreate(&loaded);
	for (int batch = 0; batch < BATCHES; batch++) {
		look_up<<<1, 32, 0, loading>>>(batch, argc > 1);
		cudaEventRecord(loaded, loading);
		cudaStreamWaitEvent(solving, loaded);
		take_roots<<<1, 256, 0, solving>>>(batch);
	}
	error = cudaDeviceSynchronize();
	if (error != cudaSuccess)
		fprintf(stderr, "batches: %s\n", cudaGetErrorString(error));
	return error != cudaSuccess;
}
