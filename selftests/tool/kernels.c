// SPDX-License-Identifier: MIT
/* The steps of printer.c that are kernels, on the stand-in for waves. */
#include <stdlib.h>
#include <string.h>

#include "tool/kernels.h"
#include "wave/wave.h"

static void launch(void (*kernel)(void *), char **args)
{
	wave_run(&(struct wave_launch){ .kernel = kernel,
					.data = args[2],
					.blocks = strtoul(args[0], NULL, 10),
					.threads = strtoul(args[1], NULL, 10),
					.lanes = 32 });
}

static void count_kernel(void *lines)
{
	for (unsigned int i = 0; i < strtoul(lines, NULL, 10); i++)
		gpu_printf("block %u thread %u line %u\n", wave_block(), wave_thread(), i);
}

static void pieces_kernel(void *unused __attribute__((unused)))
{
	gpu_printf("row %u.%u:", wave_block(), wave_thread());
	for (int i = 0; i < 3; i++)
		gpu_printf(" %d", i);
	gpu_printf("\n");
}

static void parity_kernel(void *unused __attribute__((unused)))
{
	gpu_printf("%s\n", wave_thread() % 2 ? "odd" : "even");
	gpu_printf("done\n");
}

/* Block 1 says nothing, and thread 5 of block 2 stops early. */
static void stuck_kernel(void *unused __attribute__((unused)))
{
	if (wave_block() == 1)
		return;
	gpu_printf("started\n");
	if (wave_block() != 2 || wave_thread() != 5)
		gpu_printf("waiting\n");
}

/* Columns that are shared, that count, and that jump, of each size. */
static void mixed_kernel(void *unused __attribute__((unused)))
{
	static const char *const names[] = { "zero", "one", "" };
	unsigned int thread = wave_thread();

	if (thread % 5 != 3)
		gpu_printf("%s %u %hd %lx %.3f %s\n", "same", thread, (short)(thread * thread),
			   thread * thread * 0x9e3779b97f4a7c15, thread / 7.0, names[thread % 3]);
}

static const struct {
	const char *name;
	void (*kernel)(void *data);
	int arg_count;
} kernels[] = {
	{ "count", count_kernel, 3 }, { "pieces", pieces_kernel, 2 },
	{ "mixed", mixed_kernel, 2 }, { "parity", parity_kernel, 2 },
	{ "stuck", stuck_kernel, 2 },
};

int run_kernel(char **args)
{
	for (size_t i = 0; i < sizeof(kernels) / sizeof(kernels[0]); i++) {
		if (!strcmp(args[0], kernels[i].name)) {
			launch(kernels[i].kernel, args + 1);
			return kernels[i].arg_count;
		}
	}
	return 0;
}
