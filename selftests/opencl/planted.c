// SPDX-License-Identifier: MIT
/* planted SCENARIO: an OpenCL program that knows nothing of gpu_printf, and prints its results. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "device.h"
#include "scenario.h"
#include "util.h"

#define SHOW(value) printf("%s: %ld\n", #value, (long)(value))
#define ITEMS 10

static struct device device;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;

static void prepare(void)
{
	open_device(&device);
	program = build_program(
		&device,
		"kernel void square(global int *v) { int i = get_global_id(0); v[i] = i * i; }",
		"");
	kernel = clCreateKernel(program, "square", NULL);
	buffer = clCreateBuffer(device.context, 0, ITEMS * sizeof(int), NULL, NULL);
	MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
}

static cl_int launch(size_t group, const cl_event *after, cl_event *event)
{
	return clEnqueueNDRangeKernel(device.queue, kernel, 1, NULL, &(size_t){ ITEMS }, &group,
				      !!after, after, event);
}

static void CL_CALLBACK context_gone(cl_context context __attribute__((unused)), void *gone)
{
	__atomic_store_n((int *)gone, 1, __ATOMIC_RELEASE);
}

static void correct(void)
{
	static int gone;
	cl_event event;
	int *squares;

	prepare();
	for (int i = 0; i < 1000; i++)
		MUST(launch(5, NULL, NULL));
	MUST(launch(5, NULL, &event));
	MUST(clWaitForEvents(1, &event));
	MUST(clReleaseEvent(event));
	squares = clEnqueueMapBuffer(device.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
				     ITEMS * sizeof(int), 0, NULL, NULL, NULL);
	SHOW(squares[ITEMS - 1]);
	MUST(clEnqueueUnmapMemObject(device.queue, buffer, squares, 0, NULL, NULL));
	SHOW(clGetExtensionFunctionAddressForPlatform(device.platform, "clMissingEXT"));

	/* The layer's events must not keep the context alive. */
	MUST(clSetContextDestructorCallback(device.context, context_gone, &gone));
	MUST(clFinish(device.queue));
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	MUST(clReleaseProgram(program));
	MUST(clReleaseCommandQueue(device.queue));
	MUST(clReleaseContext(device.context));
	while (!__atomic_load_n(&gone, __ATOMIC_ACQUIRE))
		gpf_sleep(NSEC_PER_MSEC);
}

static void errors(void)
{
	const char *source = "kernel void broken(void) { misspelt = 1; }";
	clFinalizeCommandBufferKHR_fn finalize;
	cl_program broken;
	cl_int status = 1;

	prepare();
	SHOW(clGetDeviceIDs(device.platform, CL_DEVICE_TYPE_CUSTOM, 0, NULL, &(cl_uint){ 0 }));
	SHOW(clCreateBuffer(device.context, 0, 0, NULL, &status));
	SHOW(status);
	SHOW(clCreateBufferWithProperties(device.context, NULL, 0, 0, NULL, NULL));
	SHOW(clSVMAlloc(device.context, 0, 0, 0));
	SHOW(clCreateKernel(program, "cube", NULL));
	SHOW(clSetKernelArg(kernel, 3, sizeof(cl_mem), &buffer));
	SHOW(launch(3, NULL, NULL));
	SHOW(clEnqueueMapBuffer(device.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1 << 20, 0, NULL,
				NULL, NULL));

	broken = clCreateProgramWithSource(device.context, 1, &source, NULL, &status);
	SHOW(status);
	SHOW(clBuildProgram(broken, 0, NULL, "", NULL, NULL));
	SHOW(clCreateKernel(broken, "broken", NULL));

	finalize = clGetExtensionFunctionAddressForPlatform(device.platform,
							    "clFinalizeCommandBufferKHR");
	SHOW(finalize(NULL));

	errno = EDOM;
	status = clFlush(NULL);
	SHOW(errno);
	SHOW(status);
}

/* A launch that waits for a user event fails with it. */
static void fail_a_launch(cl_event *event)
{
	cl_event gate;

	prepare();
	gate = clCreateUserEvent(device.context, NULL);
	SHOW(launch(5, &gate, event));
	SHOW(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
}

static void command_then_finish(void)
{
	fail_a_launch(NULL);
	SHOW(clFinish(device.queue));
	fputs("finished\n", stderr);
	SHOW(clFinish(device.queue));
}

static void command_then_wait(void)
{
	cl_event event;

	fail_a_launch(&event);
	SHOW(clWaitForEvents(1, &event));
	SHOW(clReleaseEvent(event));
}

static void command_then_exit(void)
{
	fail_a_launch(NULL);
}

static void crash(void)
{
	open_device(&device);
	clCreateBuffer(device.context, 0, 0, NULL, NULL);
	raise(SIGKILL);
}

static void *fail_third_call(void *unused __attribute__((unused)))
{
	MUST(clFlush(device.queue));
	MUST(clFlush(device.queue));
	clEnqueueReadBuffer(device.queue, NULL, CL_TRUE, 0, 1, &(char){ 0 }, 0, NULL, NULL);
	printf("%d\n", gettid());
	return NULL;
}

static void threads(void)
{
	pthread_t workers[4];

	open_device(&device);
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		pthread_create(&workers[i], NULL, fail_third_call, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		pthread_join(workers[i], NULL);
}

/* Calls each function named on stdin with nothing but zeros, which the loader refuses. */
static void zeros(void)
{
	typedef long any_fn(long, ...);
	char name[128];

	open_device(&device);
	while (scanf("%127s", name) == 1) {
		any_fn *function = dlsym(RTLD_DEFAULT, name);

		if (!function)
			errx(EXIT_FAILURE, "the loader has no %s", name);
		SHOW((int)function(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L) == 0);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(correct),
		SCENARIO(errors),
		SCENARIO(command_then_finish),
		SCENARIO(command_then_wait),
		SCENARIO(command_then_exit),
		SCENARIO(crash),
		SCENARIO(threads),
		SCENARIO(zeros),
		{ 0 },
	};

	return play(scenarios, argc, argv);
}
