/* SPDX-License-Identifier: MIT */
/* Each CUDA context that launches anything gets a tracker. */
#ifndef GPF_CUDA_TRACK_CONTEXT_H
#define GPF_CUDA_TRACK_CONTEXT_H

#include "kernels.h"
#include "marker.h"

/* Never freed, so it can be found without a lock. */
struct gpf_tracked_context {
	struct gpf_tracked_context *next;
	struct gpf_cuda_context cuda;
	struct gpf_tracker *tracker; /* NULL if it could not be had, or the context has ended */
	bool cannot_store;	     /* its streams have refused to store a word */
	struct gpf_marker marker;
	void *idle_stream;
	void *memory;
	uint64_t asked_ns;
	struct gpf_kernel_names names;
};

/* The context of @stream, or without one the thread's. NULL unless it is tracked. */
struct gpf_tracked_context *gpf_tracked_context(void *stream);

/* The error that has ended the context's kernels, or 0. */
int gpf_tracked_context_error(struct gpf_tracked_context *context);

#endif
