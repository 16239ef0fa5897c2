/* SPDX-License-Identifier: MIT */
/* What the tests of the three ways to a GPU share. They run against the stand-in for the driver. */
#ifndef AMDGPU_DEVICE_H
#define AMDGPU_DEVICE_H

#include <gpu_printf/device.h>
#include <gpu_printf/layout.h>

#include "amdgpu/standin/standin.h"

/* Nothing in the process consumes it. Returns as gpf_queue_create() does. */
int create_queue(const struct gpf_device *device, struct gpf_queue **queue);

/* The writers' state and the queue's own memory, as the driver was asked for them. */
const struct standin_buffer *state_buffer(struct gpf_queue *queue);
const struct standin_buffer *queue_buffer(struct gpf_queue *queue);

/* A handle for host threads that reaches the queue only as the GPU would, through the driver. */
struct gpf_writer *writer_on_gpu(struct gpf_queue *queue);
struct gpf_writer *writer_at(uint64_t handle);

/* The text that a queue holds, until the next call. */
const char *text_of(struct gpf_queue *queue);

/* As `gpu-printf list` gives it, until the next call. */
const char *device_of(struct gpf_queue *queue);

#define STANDIN_NAME STANDIN_ADDRESS " AMD Instinct MI210"

#endif
