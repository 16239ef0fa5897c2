/* SPDX-License-Identifier: MIT */
/* Queues for programs that drive KFD. Link with -lgpuprintf-kfd and then your libhsakmt. */
#ifndef GPU_PRINTF_KFD_H
#define GPU_PRINTF_KFD_H

#include <gpu_printf/device.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * gpf_kfd_device() - describe a GPU that the program drives through libhsakmt
 * @node: the GPU's node. KFD must be open and its system properties acquired, until the queue
 *        is closed.
 * @domain: Domain in the node's HsaNodeProperties. Releases of libhsakmt lay that structure out
 *          differently, so only the program can read it.
 * @location: LocationId in the same
 * @device: receives the description, to hand to gpf_queue_create() or gpf_queue_default() once
 *
 * From now on the GPU's memory faults, resets and evictions are events of this process.
 *
 * Return: 0, -ENODEV if KFD has no GPU at that place, or another negative errno.
 */
int gpf_kfd_device(uint32_t node, uint32_t domain, uint32_t location,
		   const struct gpf_device **device);

#ifdef __cplusplus
}
#endif

#endif
