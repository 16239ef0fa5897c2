// SPDX-License-Identifier: MIT
/* launches WAY...: launch and wait in each way that is named. It knows nothing of us. */
#include <cstdio>
#include <dlfcn.h>
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>

#include "cuda/cuda.h"

static hipStream_t stream;
static int step;
static void *arguments[] = { &step };

static __global__ void kernel(int number)
{
	std::printf("device %d\n", number);
}

static void chevrons(void)
{
	kernel<<<1, 1>>>(step);
	MUST(hipDeviceSynchronize());
}

static void per_thread(void)
{
	std::thread([] {
		hipLaunchKernelGGL(kernel, 1, 1, 0, hipStreamPerThread, step);
		MUST(hipStreamSynchronize(hipStreamPerThread));
	}).join();
}

static void timed(void)
{
	hipEvent_t start, stop;

	MUST(hipEventCreate(&start));
	MUST(hipEventCreate(&stop));
	hipExtLaunchKernelGGL(kernel, 1, 1, 0, stream, start, stop, 0, step);
	MUST(hipEventSynchronize(stop));
}

static void poll_stream(void)
{
	while (hipStreamQuery(stream) == hipErrorNotReady)
		usleep(100);
}

static void listed(void)
{
	hipLaunchParams launch = { (void *)kernel, 1, 1, arguments, 0, stream };

	MUST(hipExtLaunchMultiKernelMultiDevice(&launch, 1, 0));
	poll_stream();
}

static void run_graph(hipGraph_t graph)
{
	hipGraphExec_t executable;

	MUST(hipGraphInstantiate(&executable, graph, NULL, NULL, 0));
	MUST(hipGraphLaunch(executable, stream));
	MUST(hipStreamSynchronize(stream));
}

static void captured(void)
{
	hipGraph_t graph;

	MUST(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	MUST(hipLaunchKernel((void *)kernel, 1, 1, arguments, 0, stream));
	MUST(hipStreamEndCapture(stream, &graph));
	run_graph(graph);
}

static void built_graph(void)
{
	hipKernelNodeParams parameters = {};
	hipGraphNode_t node;
	hipGraph_t graph;

	parameters.func = (void *)kernel;
	parameters.kernelParams = arguments;
	parameters.gridDim = parameters.blockDim = 1;
	MUST(hipGraphCreate(&graph, 0));
	MUST(hipGraphAddKernelNode(&node, graph, NULL, 0, &parameters));
	run_graph(graph);
}

static void copy(void)
{
	int *on_gpu, *on_host;

	MUST(hipMalloc(&on_gpu, sizeof(int)));
	MUST(hipHostMalloc(&on_host, sizeof(int)));
	kernel<<<1, 1>>>(step);
	MUST(hipMemcpy(on_host, on_gpu, sizeof(int), hipMemcpyDeviceToHost));
}

static void reset(void)
{
	chevrons();
	MUST(hipDeviceReset());
	MUST(hipStreamCreate(&stream));
}

/* As a library that was linked without our flags would. */
static void unseen(void)
{
	auto launch = (int (*)(void *, dim3, dim3, void **, size_t, hipStream_t))dlsym(
		RTLD_DEFAULT, "hipLaunchKernel");

	MUST((hipError_t)launch((void *)kernel, 1, 1, arguments, 0, stream));
	MUST(hipStreamSynchronize(stream));
}

static void too_large(void)
{
	kernel<<<1, 4096>>>(step);
	puts(hipGetErrorName(hipGetLastError()));
}

#define WAY(name) { #name, name }

int main(int argc, char **argv)
{
	const std::map<std::string, void (*)(void)> ways = {
		WAY(chevrons),	  WAY(per_thread), WAY(timed), WAY(listed), WAY(captured),
		WAY(built_graph), WAY(copy),	   WAY(reset), WAY(unseen), WAY(too_large),
	};

	MUST(hipStreamCreate(&stream));
	for (step = 1; step < argc; step++) {
		printf("before %s\n", argv[step]);
		ways.at(argv[step])();
		fflush(stdout);
		/* Past stdio, so that a line which is late shows. */
		dprintf(STDOUT_FILENO, "after\n");
	}
}
