/* SPDX-License-Identifier: MIT */
/* Nine workloads in the shape of ROCm's printf stress suite: their sizes and their values. */
#ifndef GPF_STRESS_PLAN_H
#define GPF_STRESS_PLAN_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

#include "portable.h"

#define LONG_LINE "A line of fifty-five bytes that every thread prints...\n"
#define OTHER_LINE "The odd threads have a line of their own to print now.\n"
#define LABEL "This label goes before the numbers: "
#define TYPICAL_BYTES 55
#define MAX_THREADS 1024
#define CALLS_PER_LOOP 4
#define PHASES 3

enum workload {
	CONSTANT = 1,
	EVEN_AND_ODD,
	EVEN_ONLY,
	COUNTING,
	CHAIN,
	TICKETS,
	DECIMALS,
	BLOCK_SUM,
	PHASED,
};

struct plan {
	enum workload workload;
	uint32_t blocks;
	uint32_t threads;
	uint32_t launches;
	uint32_t calls; /* by a thread in a launch */
};

/* From the arguments WORKLOAD BYTES BLOCKS THREADS. */
static inline struct plan make_plan(int argc, char **argv)
{
	struct plan plan;
	uint64_t lines;

	if (argc < 5)
		errx(2, "usage: %s WORKLOAD BYTES BLOCKS THREADS", argv[0]);
	plan.workload = (enum workload)strtoul(argv[1], NULL, 10);
	plan.blocks = plan.workload == PHASED ? 1 : strtoul(argv[3], NULL, 10);
	plan.threads = strtoul(argv[4], NULL, 10);
	if (plan.workload < CONSTANT || plan.workload > PHASED || !plan.blocks || !plan.threads ||
	    plan.threads > MAX_THREADS)
		errx(2, "a workload is 1 to 9, with some blocks of 1 to %d threads", MAX_THREADS);

	lines = strtoull(argv[2], NULL, 10) / TYPICAL_BYTES / plan.blocks / plan.threads;
	lines = (lines / CALLS_PER_LOOP + 1) * CALLS_PER_LOOP;
	plan.calls = plan.workload == EVEN_ONLY ? 2 * lines :
		     plan.workload == BLOCK_SUM ? 1 :
		     plan.workload == PHASED	? PHASES :
						  lines;
	plan.launches = plan.workload >= BLOCK_SUM ? lines / plan.calls : 1;
	return plan;
}

ANYWHERE uint32_t next_in_chain(uint32_t value)
{
	return (value ^ value >> 13) * 1664525u + 1013904223u;
}

/* Exact in a double however it is computed, and it rounds to the thread's number. */
ANYWHERE double decimal_of(uint32_t thread, uint32_t call)
{
	return thread + (thread * 31 + call * 977) % 30000 / 65536.0;
}

ANYWHERE int precision_of(uint32_t thread, uint32_t call)
{
	return (thread + call) % 11;
}

ANYWHERE uint32_t term_of(uint32_t thread, uint32_t launch)
{
	return thread % 1000 * 3 + launch;
}

#endif
