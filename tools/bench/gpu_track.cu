// SPDX-License-Identifier: MIT
/*
 * Says on stderr what a launch costs, in microseconds: of an empty kernel, of a busy one, of an
 * empty one in a graph, and in a graph that also fills memory.
 */
#include "gpu.h"

#define LAUNCHES 10000
#define GRAPH_KERNELS 500
#define BUSY_CYCLES 30000
#define KERNELS_TO_A_FILL 10

static __global__ void spin(long long cycles)
{
	for (long long start = clock64(); clock64() - start < cycles;)
		;
}

static void launch(cudaStream_t stream, int count, long long cycles)
{
	for (int i = 0; i < count; i++)
		spin<<<1, 32, 0, stream>>>(cycles);
}

/* The least of five rounds, each of which ends with a synchronize. */
template <class work>
static void say_microseconds(cudaStream_t stream, work round)
{
	double least = 0;

	for (int i = 0; i < 5; i++) {
		double start = bench_seconds(CLOCK_MONOTONIC), took;

		round();
		MUST(cudaStreamSynchronize(stream));
		took = bench_seconds(CLOCK_MONOTONIC) - start;
		least = i && least < took ? least : took;
	}
	fprintf(stderr, "%f ", 1e6 * least / LAUNCHES);
}

static void time_graph(cudaStream_t stream, void *to_fill)
{
	cudaGraphExec_t executable;
	cudaGraph_t graph;

	MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	for (int i = 0; i < GRAPH_KERNELS / KERNELS_TO_A_FILL; i++) {
		launch(stream, KERNELS_TO_A_FILL, 0);
		if (to_fill)
			MUST(cudaMemsetAsync(to_fill, 0, sizeof(int), stream));
	}
	MUST(cudaStreamEndCapture(stream, &graph));
	MUST(cudaGraphInstantiate(&executable, graph));
	say_microseconds(stream, [&] {
		for (int i = 0; i < LAUNCHES / GRAPH_KERNELS; i++)
			MUST(cudaGraphLaunch(executable, stream));
	});
}

int main(void)
{
	cudaStream_t stream;
	void *memory;

	MUST(cudaStreamCreate(&stream));
	MUST(cudaMalloc(&memory, sizeof(int)));
	say_microseconds(stream, [&] { launch(stream, LAUNCHES, 0); });
	say_microseconds(stream, [&] { launch(stream, LAUNCHES, BUSY_CYCLES); });
	time_graph(stream, NULL);
	time_graph(stream, memory);
	return 0;
}
