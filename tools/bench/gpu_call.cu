// SPDX-License-Identifier: MIT
/* gpu_call cycles|delay|idle: what one call costs. It answers on stderr, and is built both ways. */
#include <algorithm>
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "gpu.h"

#define CALLS 200
#define DELAYS 400
#define IDLE_SECONDS 3
#define PATIENCE_CYCLES 4000000000ll

static __device__ long long cycles;

static __global__ void time_calls(unsigned int block)
{
	long long start = clock64();

	if (blockIdx.x != block)
		return;
	for (int i = 0; i < CALLS; i++)
		printf("%u,%d\n", threadIdx.x, (int)(threadIdx.x * i));
	cycles = clock64() - start;
}

static __global__ void print_on_cue(volatile int *cue)
{
	for (int i = 1; i <= DELAYS; i++) {
		long long start = clock64();

		while (*cue < i && clock64() - start < PATIENCE_CYCLES)
			;
		if (*cue < i)
			return;
		printf("%d\n", i);
	}
}

/* On each multiprocessor in turn, since an atomic's way to the L2 cache is longer from some. */
static void measure_cycles(void)
{
	long long result, total = 0, slowest = 0;
	int blocks;

	MUST(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
	time_calls<<<1, 32>>>(0);
	for (int block = 0; block < blocks; block++) {
		time_calls<<<blocks, 32>>>(block);
		MUST(cudaMemcpyFromSymbol(&result, cycles, sizeof(result)));
		total += result;
		slowest = std::max(slowest, result);
	}
	fprintf(stderr, "%lld %lld\n", total / blocks / CALLS, slowest / CALLS);
}

/* From just before the call to its text in a pipe. The pauses let the consumer fall idle. */
static void measure_delay(void)
{
	double delays[DELAYS];
	volatile int *cue;
	char text[16];
	int ends[2];

	if (pipe(ends) || dup2(ends[1], STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "cannot make a pipe");
	MUST(cudaMallocHost((void **)&cue, sizeof(*cue)));
	*cue = 0;
	print_on_cue<<<1, 1>>>(cue);
	for (int i = 0; i < DELAYS; i++) {
		usleep(8000 + rand() % 4000);
		delays[i] = bench_seconds(CLOCK_MONOTONIC);
		*cue = i + 1;
		if (read(ends[0], text, sizeof(text)) <= 0)
			err(EXIT_FAILURE, "cannot read the line");
		delays[i] = bench_seconds(CLOCK_MONOTONIC) - delays[i];
	}
	MUST(cudaDeviceSynchronize());
	std::sort(delays, delays + DELAYS);
	fprintf(stderr, "%.2f %.2f\n", delays[DELAYS / 2] * 1e3, delays[DELAYS * 99 / 100] * 1e3);
}

static int count_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = 0;

	if (!tasks)
		err(EXIT_FAILURE, "/proc/self/task");
	while (struct dirent *task = readdir(tasks))
		count += task->d_name[0] != '.';
	closedir(tasks);
	return count;
}

/* After a load, so that threads which it left behind would count. */
static void measure_idle(void)
{
	double start;

	time_calls<<<1, 1024>>>(0);
	MUST(cudaDeviceSynchronize());
	usleep(100000);
	start = bench_seconds(CLOCK_PROCESS_CPUTIME_ID);
	sleep(IDLE_SECONDS);
	fprintf(stderr, "%.2f %d\n",
		(bench_seconds(CLOCK_PROCESS_CPUTIME_ID) - start) * 100 / IDLE_SECONDS,
		count_threads());
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	start_gpu();
	if (!strcmp(what, "cycles"))
		measure_cycles();
	else if (!strcmp(what, "delay"))
		measure_delay();
	else if (!strcmp(what, "idle"))
		measure_idle();
	else
		errx(2, "usage: %s cycles|delay|idle", argv[0]);
	return 0;
}
