/* SPDX-License-Identifier: MIT */
/*
 * A kernel of one thread that stores a word. The GPU goes from kernel to kernel without a pause,
 * whereas a stream's own store makes it drain first. But a kernel must wait for room on the GPU.
 */
#ifndef GPF_CUDA_TRACK_MARKER_H
#define GPF_CUDA_TRACK_MARKER_H

#include "driver.h"

struct gpf_marker {
	void *kernel;	  /* NULL if it could not be loaded */
	bool can_overlap; /* it can start early, and wait for the kernel before it */
};

/* Into the current context, before its first launch: a later load may wait for a kernel. */
void gpf_marker_load(struct gpf_marker *marker);

/* After a kernel in @stream. Returns false unless it can overlap, and from the first refusal on. */
bool gpf_marker_launch(struct gpf_marker *marker, void *stream, uint64_t address, uint32_t value);

/* The node gets the priority of the kernel's node @peer. */
bool gpf_marker_add_node(const struct gpf_marker *marker, void *graph, void *peer, uint64_t address,
			 uint32_t value, void **added);

#endif
