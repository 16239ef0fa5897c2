// SPDX-License-Identifier: MIT
/* launches FIRST: every way to launch and wait, from the one named on. It knows nothing of us. */
#include <cstdio>
#include <cstring>
#include <thread>
#include <unistd.h>

#include "cuda/cuda.h"

static __device__ int word;
static cudaStream_t stream;
static int step;
static void *arguments[] = { &step };

static __global__ void kernel(int number)
{
	std::printf("device %d\n", number);
}

static void chevrons(void)
{
	kernel<<<1, 1>>>(step);
	MUST(cudaDeviceSynchronize());
}

static void launch_kernel(void)
{
	MUST(cudaLaunchKernel((void *)kernel, 1, 1, arguments, 0, stream));
	MUST(cudaStreamSynchronize(stream));
}

static void launch_ex(void)
{
	cudaLaunchConfig_t config = {};
	cudaEvent_t event;

	config.gridDim = config.blockDim = 1;
	MUST(cudaEventCreate(&event));
	MUST(cudaLaunchKernelEx(&config, kernel, step));
	MUST(cudaEventRecord(event));
	MUST(cudaEventSynchronize(event));
}

static void cooperative(void)
{
	int copy;

	MUST(cudaLaunchCooperativeKernel((void *)kernel, 1, 1, arguments));
	MUST(cudaMemcpyFromSymbol(&copy, word, sizeof(copy)));
}

static void run_graph(cudaGraph_t graph)
{
	cudaGraphExec_t executable;

	MUST(cudaGraphInstantiate(&executable, graph));
	MUST(cudaGraphLaunch(executable, stream));
	while (cudaStreamQuery(stream) == cudaErrorNotReady)
		;
}

static void captured(void)
{
	cudaGraph_t graph;

	MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	kernel<<<1, 1, 0, stream>>>(step);
	MUST(cudaStreamEndCapture(stream, &graph));
	run_graph(graph);
}

static void built_graph(void)
{
	cudaKernelNodeParams parameters = { (void *)kernel, 1, 1, 0, arguments, NULL };
	cudaGraphNode_t node;
	cudaGraph_t graph;

	MUST(cudaGraphCreate(&graph, 0));
	MUST(cudaGraphAddKernelNode(&node, graph, NULL, 0, &parameters));
	run_graph(graph);
}

static void new_thread(void)
{
	std::thread(chevrons).join();
}

static void blocking_copy(void)
{
	int *on_gpu, copy;

	MUST(cudaMalloc(&on_gpu, sizeof(copy)));
	kernel<<<1, 1>>>(step);
	MUST(cudaMemcpy(&copy, on_gpu, sizeof(copy), cudaMemcpyDeviceToHost));
}

static void reset(void)
{
	kernel<<<1, 1>>>(step);
	MUST(cudaDeviceReset());
	MUST(cudaStreamCreate(&stream));
}

int main(int argc, char **argv)
{
	static void (*const ways[])(void) = { chevrons,	   launch_kernel, launch_ex,
					      cooperative, captured,	  built_graph,
					      new_thread,  blocking_copy, reset };
	const int count = sizeof(ways) / sizeof(ways[0]), first = argc > 1 ? atoi(argv[1]) : 0;

	MUST(cudaStreamCreate(&stream));
	for (step = 0; step < count; step++) {
		printf("before %d\n", step);
		ways[(first + step) % count]();
		MUST(cudaGetLastError());
		/* Past stdio, so that a line which is late shows. */
		fflush(stdout);
		dprintf(STDOUT_FILENO, "after %d\n", step);
	}

	if (!freopen("redirected", "w", stdout))
		err(EXIT_FAILURE, "redirected");
	chevrons();
	return 0;
}
