/* SPDX-License-Identifier: MIT */
#ifndef GPF_BENCH_H
#define GPF_BENCH_H

#include <time.h>

static inline double bench_seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

#endif
