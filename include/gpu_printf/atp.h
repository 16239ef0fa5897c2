/* SPDX-License-Identifier: MIT */
/* Finding the OpenCL calls that failed in a trace from CodeXL or the Radeon Compute Profiler. */
#ifndef GPU_PRINTF_ATP_H
#define GPU_PRINTF_ATP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <gpu_printf/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The strings are printable ASCII. */
struct gpf_atp_finding {
	const char *text; /* "clFinish returns CL_INVALID_COMMAND_QUEUE" */
	const char *function;
	const char *status; /* a name, a number that has none, or "NULL" */
	uint64_t thread;
	uint64_t sequence_id; /* the call's position in its thread, from 0 */
	int64_t display_id;   /* the same without clGetEventInfo, which has -1 */
	uint64_t line;	      /* in the file, from 1 */
	bool is_error;	      /* false for routine probing */
};

/* A result other than 0, which should be a negative errno, stops the check and is passed on. */
typedef int gpf_atp_finding_fn(const struct gpf_atp_finding *finding, void *data);

/**
 * gpf_atp_check() - read a trace once, in memory that does not grow with it
 * @trace: read to its end, or to where its structure breaks
 * @finding: called for each finding, in the file's order
 * @data: for @finding
 *
 * A damaged entry does not keep the others from being checked.
 *
 * Return: 0, -EBADMSG if the trace is broken (gpf_last_error() has the first such line), or
 * another negative errno.
 */
int gpf_atp_check(FILE *trace, gpf_atp_finding_fn *finding, void *data);

#ifdef __cplusplus
}
#endif

#endif
