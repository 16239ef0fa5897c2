/* SPDX-License-Identifier: MIT */
/* GPU_PRINTF_ONLY: threads that are not chosen leave before they touch the queue. */
#ifndef GPU_PRINTF_WRITER_ONLY_H
#define GPU_PRINTF_WRITER_ONLY_H

#include <gpu_printf/layout.h>
#include <gpu_printf/writer/call.h>

GPF_INLINE bool gpf_axis_has(GPF_GLOBAL const struct gpf_box *box, int axis, gpf_u32 value)
{
	return value >= box->first[axis] && value <= box->last[axis];
}

GPF_INLINE bool gpf_thread_is_chosen(GPF_GLOBAL const struct gpf_only *only,
				     const struct gpf_call *call)
{
	struct gpf_frame place;
	gpf_u32 index, row;

	if (!only->is_set)
		return true;
	GPF_LOCATE(&place, call);
	/* A host thread is in no block, and may be reporting a fault. */
	if (!place.shape[0])
		return true;

	index = place.first_thread + gpf_lane();
	row = index / place.shape[0];
	return gpf_axis_has(&only->blocks, 0, place.block[0]) &&
	       gpf_axis_has(&only->blocks, 1, place.block[1]) &&
	       gpf_axis_has(&only->blocks, 2, place.block[2]) &&
	       gpf_axis_has(&only->threads, 0, index % place.shape[0]) &&
	       gpf_axis_has(&only->threads, 1, row % place.shape[1]) &&
	       gpf_axis_has(&only->threads, 2, row / place.shape[1]);
}

#endif
