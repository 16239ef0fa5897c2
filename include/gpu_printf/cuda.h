/* SPDX-License-Identifier: MIT */
/* Queues for CUDA kernels. Compile and link with `gpu-printf flags --nvcc`. */
#ifndef GPU_PRINTF_CUDA_H
#define GPU_PRINTF_CUDA_H

#include <gpu_printf/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * gpf_cuda_queue_create() - make a queue for kernels on the current CUDA device
 * @options: may be NULL; its device is not read
 * @queue: receives the queue. Pass gpf_queue_writer() of it to a kernel, for gpu_printf_to().
 *
 * It may be called during a stream capture. Like cudaFree(), gpf_queue_close() waits for the
 * device's kernels.
 *
 * Return: 0, -ENODEV if CUDA has no device to give, or another negative errno.
 */
int gpf_cuda_queue_create(const struct gpf_queue_options *options, struct gpf_queue **queue);

#ifdef __cplusplus
}
#endif

#endif
