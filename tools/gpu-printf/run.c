// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "command.h"

enum {
	OPTION_CHECK_OPENCL = 256
};

struct request {
	char **command;
	bool check_opencl;
	/* An empty folder that the layer removes, from whichever process loads it. */
	char layer_token[PATH_MAX];
};

static error_t parse_option(int key, char *text __attribute__((unused)), struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPTION_CHECK_OPENCL:
		request->check_opencl = true;
		return 0;
	case ARGP_KEY_ARGS:
		request->command = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name the command to run");
		return EINVAL;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options =
		(const struct argp_option[]){
			{ .name = "check-opencl",
			  .key = OPTION_CHECK_OPENCL,
			  .doc = "Report every OpenCL call and command that fails" },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "-- COMMAND [ARG...]",
	.doc = "Run a program that was built without gpu_printf. On ROCm, buffered printf "
	       "then goes through a queue. The exit status is the command's.\v"
	       "Examples:\n"
	       "  gpu-printf run -- ./hangs_on_rocm\n"
	       "  gpu-printf run --check-opencl -- ./blur photo.png\n"
	       "  gpu-printf run --check-opencl -- python3 train.py",
};

static int add_opencl_layer(struct request *request)
{
	const char *folder = getenv("TMPDIR");

	/* The last in the list is nearest to the program, and so sees its callers. */
	if (child_add_library("OPENCL_LAYERS", ':', "libgpuprintf-opencl-layer.so"))
		return EXIT_FAILURE;

	if (!folder || *folder != '/')
		folder = P_tmpdir;
	snprintf(request->layer_token, PATH_MAX, "%s/gpu-printf-layer.XXXXXX", folder);
	if (!mkdtemp(request->layer_token) ||
	    setenv("GPU_PRINTF_LAYER_TOKEN", request->layer_token, 1))
		return complain("cannot make a folder in %s: %s (set TMPDIR)", folder,
				strerror(errno));
	return 0;
}

/* ROCr loads the library in each process that uses an AMD GPU, and no other process sees it. */
static int add_hsa_tool(void)
{
#ifdef HAVE_HSA_TOOL
	return child_add_library("HSA_TOOLS_LIB", ' ', "libgpuprintf-hsa-tool.so");
#else
	if (!access("/dev/kfd", F_OK))
		complain(
			"this build has no HSA tools library, so printf on ROCm stays the runtime's");
	return 0;
#endif
}

static int run(int argc, char **argv)
{
	struct request request = { 0 };
	int status;
	pid_t pid;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &request);
	if (add_hsa_tool() || (request.check_opencl && add_opencl_layer(&request)))
		return EXIT_FAILURE;

	status = child_start(request.command, &pid);
	if (status) {
		rmdir(request.layer_token);
		return status;
	}

	status = child_wait();
	if (request.check_opencl && !rmdir(request.layer_token))
		complain(
			"the OpenCL layer never loaded, so nothing was checked: %s made no OpenCL "
			"call, no driver is installed, or its libOpenCL.so takes no layers (ocl-icd "
			"does from 2.3.0)",
			request.command[0]);
	return status;
}

COMMAND(run, "run", "run a program that was built without gpu_printf");
