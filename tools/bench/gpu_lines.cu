// SPDX-License-Identifier: MIT
/*
 * gpu_lines KIND LINES: print about so many lines from 512 blocks of 512 threads. On stderr it
 * gives the lines, the seconds from the launch to the last byte, and the KiB that the process
 * grew by. It knows nothing of us, and is built with and without the drop-in.
 */
#include <string.h>
#include <sys/resource.h>

#include "gpu.h"

#define BLOCKS 512
#define THREADS 512
#define LABEL "This label goes before the numbers: "

static __global__ void constant(int calls)
{
	for (int i = 0; i < calls; i++)
		printf("%s", "A line of fifty-five bytes that every thread prints...\n");
}

static __global__ void integers(int calls)
{
	unsigned int thread = blockIdx.x * THREADS + threadIdx.x;

	for (int i = 0; i < calls; i++)
		printf("%s%u,%d\n", LABEL, thread, (int)((thread + i) * 2654435761u));
}

/* CUDA's printf has no `*`, so both get the precision that is in the middle of 0 to 10. */
static __global__ void decimals(int calls)
{
	unsigned int thread = blockIdx.x * THREADS + threadIdx.x;

	for (int i = 0; i < calls; i++)
		printf("%s%.5f %.5e\n", LABEL, (thread + i) / 7.0, (thread * 3 + i) / 1e4);
}

static long peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
	const char *kind = argc == 3 ? argv[1] : "";
	void (*kernel)(int) = !strcmp(kind, "constant") ? constant :
			      !strcmp(kind, "integers") ? integers :
			      !strcmp(kind, "decimals") ? decimals :
							  NULL;
	long calls, kib;
	double start;

	if (!kernel)
		errx(2, "usage: %s constant|integers|decimals LINES", argv[0]);
	calls = (atol(argv[2]) + BLOCKS * THREADS - 1) / (BLOCKS * THREADS);

	start_gpu();
	kib = peak_kib();
	kernel<<<1, 1>>>(0);
	MUST(cudaDeviceSynchronize());

	start = bench_seconds(CLOCK_MONOTONIC);
	kernel<<<BLOCKS, THREADS>>>(calls);
	MUST(cudaDeviceSynchronize());
	fflush(stdout);
	fprintf(stderr, "%ld %.6f %ld\n", calls * BLOCKS * THREADS,
		bench_seconds(CLOCK_MONOTONIC) - start, peak_kib() - kib);
	return 0;
}
