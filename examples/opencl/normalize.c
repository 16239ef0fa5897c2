// SPDX-License-Identifier: MIT
/*
 * Printing from an OpenCL kernel.
 *
 *	cc normalize.c $(pkg-config --cflags --libs gpuprintf-opencl)
 */
#define CL_TARGET_OPENCL_VERSION 120

#include <err.h>
#include <stdlib.h>

#include <gpu_printf/opencl.h>

static const char source[] =
	"kernel void normalize_all(global float3 *vectors, GPU_PRINTF_QUEUE)\n"
	"{\n"
	"	size_t i = get_global_id(0);\n"
	"	float3 v = vectors[i];\n"
	"\n"
	"	if (length(v) == 0) {\n"
	"		gpu_printf(\"item %zu: %.1v3hlf has no direction\\n\", i, v);\n"
	"		return;\n"
	"	}\n"
	"	gpu_printf(\"item %zu: %.1v3hlf has length %g\\n\", i, v, length(v));\n"
	"	vectors[i] = normalize(v);\n"
	"}\n";

/* `gpu-printf run --check-opencl` names the call that failed, with no code in the program. */
static void must(cl_int status)
{
	if (status != CL_SUCCESS)
		errx(EXIT_FAILURE, "OpenCL error %d (try gpu-printf run --check-opencl)", status);
}

int main(void)
{
	cl_float3 vectors[] = { { { 3, 4, 0 } }, { { 1, 2, 2 } }, { { 0, 0, 0 } } };
	size_t count = sizeof(vectors) / sizeof(vectors[0]);
	const char *sources[] = { gpf_opencl_source(), source };
	struct gpf_opencl *attachment;
	cl_platform_id platform;
	cl_command_queue commands;
	cl_device_id device;
	cl_context context;
	cl_program program;
	cl_kernel kernel;
	cl_mem buffer;

	must(clGetPlatformIDs(1, &platform, NULL));
	must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	commands = clCreateCommandQueue(context, device, 0, NULL);
	program = clCreateProgramWithSource(context, 2, sources, NULL, NULL);
	must(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	kernel = clCreateKernel(program, "normalize_all", NULL);
	buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(vectors), vectors, NULL);
	must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));

	if (gpf_opencl_attach(commands, NULL, &attachment) ||
	    gpf_opencl_set_arg(attachment, kernel, 1))
		errx(EXIT_FAILURE, "%s", gpf_last_error());
	must(clEnqueueNDRangeKernel(commands, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
	if (gpf_opencl_finish(attachment))
		errx(EXIT_FAILURE, "%s", gpf_last_error());

	gpf_opencl_detach(attachment);
	clReleaseMemObject(buffer);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(commands);
	clReleaseContext(context);
	return EXIT_SUCCESS;
}
