/* SPDX-License-Identifier: MIT */
/* PoCL's CPU device, for the test programs and the benchmark. */
#ifndef SELFTESTS_OPENCL_DEVICE_H
#define SELFTESTS_OPENCL_DEVICE_H

#include <err.h>
#include <stdlib.h>

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/opencl.h>

#define MUST(call)                                                        \
	do {                                                              \
		cl_int failure = (call);                                  \
                                                                          \
		if (failure)                                              \
			errx(EXIT_FAILURE, "%s gave %d", #call, failure); \
	} while (0)

struct device {
	cl_platform_id platform;
	cl_device_id id;
	cl_context context;
	cl_command_queue queue;
};

static inline cl_command_queue new_command_queue(const struct device *device)
{
	cl_int status;
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(device->context, device->id, NULL, &status);

	MUST(status);
	return queue;
}

static inline void open_device(struct device *device)
{
	cl_int status;

	MUST(clGetPlatformIDs(1, &device->platform, NULL));
	MUST(clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_CPU, 1, &device->id, NULL));
	device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
	MUST(status);
	device->queue = new_command_queue(device);
}

static inline cl_program build_program(const struct device *device, const char *source,
				       const char *options)
{
	cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, NULL);
	static char log[1 << 16];

	if (clBuildProgram(program, 0, NULL, options, NULL, NULL)) {
		clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof(log), log,
				      NULL);
		errx(EXIT_FAILURE, "the build failed:\n%s", log);
	}
	return program;
}

#endif
