/* SPDX-License-Identifier: MIT */
/* The writer's primitives in OpenCL C 1.2, where each work-item is a wave of one lane. */
#ifndef GPU_PRINTF_WRITER_OPENCL_H
#define GPU_PRINTF_WRITER_OPENCL_H

#ifndef cl_khr_int64_base_atomics
#error "gpu_printf needs cl_khr_int64_base_atomics"
#endif
#ifndef __ENDIAN_LITTLE__
#error "gpu_printf needs a little-endian device"
#endif

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define GPF_GLOBAL global
#define GPF_TEXT constant
#define GPF_ROLLED _Pragma("unroll 1")
#define GPF_ARG_WORDS 32 /* a long16 */
#define GPF_HIDDEN_WAVES 1
#define GPF_LOCATE(frame, call) (*(frame) = ((const struct gpf_located_call *)(call))->place)

#include <gpu_printf/layout.h>

typedef gpf_u32 gpf_lanes;

#define gpf_lane() 0u
#define gpf_first_lane(lanes) ((void)(lanes), 0u)
#define gpf_lane_count(lanes) ((lanes) & 1)
#define gpf_read_lane(lanes, value, lane) ((void)(lanes), (void)(lane), (value))
#define gpf_sum_lanes(lanes, value) (value)
#define gpf_join_lanes(lanes)
#define gpf_is_private(text) false

/* Opaque, or a compiler could move a frame's stores behind the loop that its neighbours wait in. */
GPF_INLINE gpf_lanes gpf_ballot(gpf_lanes lanes, bool vote)
{
	volatile gpf_lanes votes = vote ? lanes : 0;

	return votes;
}

/* mem_fence() promises nothing outside the work-group, but NVIDIA's compiler has no other. */
#ifdef __NVPTX__
#define GPF_FENCE(order) mem_fence(CLK_GLOBAL_MEM_FENCE)
#else
#define GPF_FENCE(order) __atomic_thread_fence(order)
#endif

GPF_INLINE gpf_u64 gpf_state_load(volatile global gpf_u64 *word)
{
	gpf_u64 value = *word;

	GPF_FENCE(__ATOMIC_ACQUIRE);
	return value;
}

GPF_INLINE void gpf_state_store(volatile global gpf_u64 *word, gpf_u64 value)
{
	GPF_FENCE(__ATOMIC_RELEASE);
	*word = value;
}

#define gpf_state_peek gpf_state_load
#define gpf_host_load gpf_state_load
#define gpf_host_store gpf_state_store
#define gpf_host_publish gpf_state_store
#define gpf_host_store_word(word, value) (*(word) = (value))
#define gpf_host_store_pair gpf_host_store_word
#define gpf_host_fence() GPF_FENCE(__ATOMIC_SEQ_CST)
#define gpf_state_add(word, value) atom_add(word, (gpf_u64)(value))

GPF_INLINE bool gpf_state_replace(global gpf_u64 *word, gpf_u64 old, gpf_u64 value)
{
	return atom_cmpxchg(word, old, value) == old;
}

/* A kernel cannot sleep. */
GPF_INLINE void gpf_pause(gpf_u32 ns)
{
	for (volatile gpf_u32 left = ns; left; left--)
		continue;
}

/* OpenCL has no clock, but a kernel that was compiled for the host's CPU can read the host's. */
#ifdef __x86_64__
#define gpf_ticks() __builtin_readcyclecounter()
#else
#define gpf_ticks() 0
#endif

GPF_INLINE void gpf_locate(struct gpf_frame *frame)
{
	frame->ticks = gpf_ticks();
	frame->launch = 0;
	frame->first_thread =
		get_local_id(0) +
		get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
	frame->block[0] = get_group_id(0);
	frame->block[1] = get_group_id(1);
	frame->block[2] = get_group_id(2);
	frame->shape[0] = get_local_size(0);
	frame->shape[1] = get_local_size(1);
	frame->shape[2] = get_local_size(2);
}

#include <gpu_printf/writer/prepare.h>

/*
 * PoCL inlines every function that asks for a work-item's ids, and takes a third of a second for
 * each copy of the writer. So the call site asks, and the writer finds the answer after its call.
 */
struct gpf_located_call {
	struct gpf_call call;
	struct gpf_frame place;
};

#include <gpu_printf/writer/write.h>

static __attribute__((noinline, unused)) int gpf_opencl_print(global struct gpf_writer *writer,
							      global struct gpf_control *control,
							      struct gpf_located_call *located,
							      struct gpf_arg *args)
{
	struct gpf_call *call = &located->call;
	gpf_u64 address = (gpf_u64)control;

	if (!writer || !control)
		return -1;

	/* A buffer may move between launches. Work-items that race here store the same values. */
	if (writer->control != address)
		writer->control = address;
	if (writer->ring != address + GPF_SITES_END)
		writer->ring = address + GPF_SITES_END;
	return gpf_write(writer, gpf_prepare_call(call, args), call, args, 1) ? 0 : -1;
}

#endif
