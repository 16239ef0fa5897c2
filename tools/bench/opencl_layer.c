// SPDX-License-Identifier: MIT
/*
 * opencl_layer LAYER: what the layer adds to a call that succeeds. A loader reads its list of
 * layers once, so each sample is a new process, with and without the layer in turn.
 */
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "opencl/device.h"
#include "util.h"

#define PROCESSES 5
#define ROUNDS 20

static struct device device;
static cl_kernel kernel;
static cl_mem buffer;

static void set_argument(void)
{
	MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
}

static void query(void)
{
	MUST(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size_t), &(size_t){ 0 }, NULL));
}

static void finish_idle(void)
{
	MUST(clFinish(device.queue));
}

static void create_and_release(void)
{
	MUST(clReleaseEvent(clCreateUserEvent(device.context, NULL)));
}

static void enqueue(void)
{
	MUST(clEnqueueNDRangeKernel(device.queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL,
				    NULL));
}

static const struct {
	const char *name;
	void (*call)(void);
	int calls;
	clockid_t clock;
} cases[] = {
	{ "clSetKernelArg", set_argument, 50000, CLOCK_THREAD_CPUTIME_ID },
	{ "clGetMemObjectInfo", query, 50000, CLOCK_THREAD_CPUTIME_ID },
	{ "clFinish, idle", finish_idle, 50000, CLOCK_THREAD_CPUTIME_ID },
	{ "clCreateUserEvent and release", create_and_release, 20000, CLOCK_THREAD_CPUTIME_ID },
	/* A command is also settled on the driver's threads. */
	{ "launch, all threads", enqueue, 2000, CLOCK_PROCESS_CPUTIME_ID },
};

/* Commands wait behind a user event, so that enqueuing and running do not compete. */
static double time_round(size_t which)
{
	bool gated = cases[which].call == enqueue;
	double start = bench_seconds(cases[which].clock);
	cl_event gate = NULL;

	if (gated) {
		gate = clCreateUserEvent(device.context, NULL);
		MUST(clEnqueueMarkerWithWaitList(device.queue, 1, &gate, NULL));
	}
	for (int i = 0; i < cases[which].calls; i++)
		cases[which].call();
	if (gated) {
		MUST(clSetUserEventStatus(gate, CL_COMPLETE));
		MUST(clFinish(device.queue));
		MUST(clReleaseEvent(gate));
	}
	return (bench_seconds(cases[which].clock) - start) * 1e9 / cases[which].calls;
}

static void measure(double *best)
{
	open_device(&device);
	kernel = clCreateKernel(build_program(&device, "kernel void idle(global int *v) {}", ""),
				"idle", NULL);
	buffer = clCreateBuffer(device.context, 0, 64, NULL, NULL);
	set_argument();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (int round = 0; round < ROUNDS; round++) {
			double ns = time_round(i);

			best[i] = best[i] ? MIN(best[i], ns) : ns;
		}
	}
}

static void measure_in_child(const char *layers, double *best)
{
	char token[] = P_tmpdir "/gpu-printf-layer.XXXXXX";
	int status;
	pid_t child;

	if (!mkdtemp(token))
		err(EXIT_FAILURE, "%s", token);
	setenv("GPU_PRINTF_LAYER_TOKEN", token, 1);
	setenv("OPENCL_LAYERS", layers, 1);
	child = fork();
	if (!child) {
		measure(best);
		_exit(EXIT_SUCCESS);
	}
	if (waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot run a sample");
	if (!rmdir(token) && *layers)
		errx(EXIT_FAILURE, "the layer did not load");
	if (status)
		exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	double(*best)[ARRAY_SIZE(cases)] = mmap(NULL, 2 * sizeof(*best), PROT_READ | PROT_WRITE,
						MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (argc != 2 || best == MAP_FAILED)
		errx(EXIT_FAILURE, "usage: %s LAYER", argv[0]);
	for (int i = 0; i < PROCESSES; i++) {
		measure_in_child("", best[0]);
		measure_in_child(argv[1], best[1]);
	}

	printf("%-32s %9s %9s %9s %6s\n", "OpenCL layer, CPU ns a call", "without", "with", "added",
	       "ratio");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		printf("%-32s %9.1f %9.1f %9.1f %6.2f\n", cases[i].name, best[0][i], best[1][i],
		       best[1][i] - best[0][i], best[1][i] / best[0][i]);
	return EXIT_SUCCESS;
}
