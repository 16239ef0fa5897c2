// SPDX-License-Identifier: MIT
#include "queues.h"

static const struct argp argp = {
	.doc = "Be the consumer of queues, and print their lines until their owners end.\v"
	       "Example:\n"
	       "  GPU_PRINTF_OUTPUT=none GPU_PRINTF_FULL=wait ./solver &\n"
	       "  gpu-printf drain --pid $! | less",
	.children = (const struct argp_child[]){ { .argp = &queues_argp }, {} },
};

static int drain(int argc, char **argv)
{
	struct queues queues = {};

	argp_parse(&argp, argc, argv, 0, NULL, &queues);
	return queues_read(&queues, GPF_READ_CONSUME);
}

COMMAND(drain, "drain", "consume queues, until their owners end");
