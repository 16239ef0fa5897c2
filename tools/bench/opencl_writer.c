// SPDX-License-Identifier: MIT
/* opencl_writer: gpu_printf() against the driver's printf(), from launch to text in /dev/null. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "opencl/device.h"

#include <gpu_printf/opencl.h>

#include "util.h"

#define LINES (1u << 18) /* their text fits in PoCL's buffer */
#define ROUNDS 7

static const struct {
	const char *name;
	const char *arguments;
} cases[] = {
	{ "two integers", "\"item %u: %d\\n\", i, (int)i * 7" },
	{ "two floats", "\"x = %f, y = %.3e\\n\", i * 0.37f, i * 1.1f" },
	{ "a float4", "\"v = %v4hlf\\n\", (float4)(i, 1, 2, 3) * 0.37f" },
};

static struct device device;
static struct gpf_opencl *attachment;

static double time_kernel(const char *function, const char *arguments)
{
	double best = 0;
	cl_kernel kernel;
	char *source;

	if (asprintf(&source,
		     "%skernel void print(GPU_PRINTF_QUEUE) { uint i = get_global_id(0); %s(%s); }",
		     gpf_opencl_source(), function, arguments) < 0)
		err(EXIT_FAILURE, "no source");
	kernel = clCreateKernel(build_program(&device, source, ""), "print", NULL);
	free(source);
	MUST(gpf_opencl_set_arg(attachment, kernel, 0));

	for (int round = 0; round < ROUNDS; round++) {
		double start = bench_seconds(CLOCK_PROCESS_CPUTIME_ID), ns;

		MUST(clEnqueueNDRangeKernel(device.queue, kernel, 1, NULL, &(size_t){ LINES },
					    &(size_t){ 256 }, 0, NULL, NULL));
		MUST(gpf_opencl_finish(attachment));
		ns = (bench_seconds(CLOCK_PROCESS_CPUTIME_ID) - start) * 1e9 / LINES;
		best = round ? MIN(best, ns) : ns;
	}
	return best;
}

int main(void)
{
	int report_fd = dup(STDOUT_FILENO);
	FILE *report = report_fd < 0 ? NULL : fdopen(report_fd, "w");

	if (!report || !freopen("/dev/null", "w", stdout))
		err(EXIT_FAILURE, "cannot redirect stdout");
	open_device(&device);
	if (gpf_opencl_attach(device.queue, NULL, &attachment))
		errx(EXIT_FAILURE, "%s", gpf_last_error());

	fprintf(report, "%-32s %9s %10s %6s\n", "OpenCL C, CPU ns a line", "printf", "gpu_printf",
		"ratio");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		double theirs = time_kernel("printf", cases[i].arguments);
		double ours = time_kernel("gpu_printf", cases[i].arguments);

		fprintf(report, "%-32s %9.1f %10.1f %6.2f\n", cases[i].name, theirs, ours,
			theirs / ours);
	}
	gpf_opencl_detach(attachment);
	return fclose(report) ? EXIT_FAILURE : EXIT_SUCCESS;
}
