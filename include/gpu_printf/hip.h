/* SPDX-License-Identifier: MIT */
/* Queues for HIP kernels. Compile and link with `gpu-printf flags --hipcc`. */
#ifndef GPU_PRINTF_HIP_H
#define GPU_PRINTF_HIP_H

#include <gpu_printf/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * gpf_hip_queue_create() - make a queue for kernels on the current HIP device
 * @options: may be NULL; its device is not read
 * @queue: receives the queue. Pass gpf_queue_writer() of it to a kernel, for gpu_printf_to().
 *
 * It may be called during a stream capture. A program that loads all its kernels as modules calls
 * gpf_hsa_device_at() and gpf_queue_create() instead.
 *
 * Return: 0, -ENODEV if HIP has no device to give or no source file with <gpu_printf/printf.h>
 * was compiled for it, or another negative errno.
 */
int gpf_hip_queue_create(const struct gpf_queue_options *options, struct gpf_queue **queue);

#ifdef __cplusplus
}
#endif

#endif
