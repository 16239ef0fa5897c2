/* SPDX-License-Identifier: MIT */
/* Queues for programs that run on ROCr, as HIP programs do. Link with -lgpuprintf-amdgpu. */
#ifndef GPU_PRINTF_HSA_H
#define GPU_PRINTF_HSA_H

#include <gpu_printf/device.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * gpf_hsa_device() - describe a GPU of the ROCr that this process has loaded and initialised
 * @agent: the handle in the GPU's hsa_agent_t
 * @device: receives the description, to hand to gpf_queue_create() or gpf_queue_default() once
 *
 * The library loads no ROCr or libhsakmt of its own. From now on the GPU's memory faults, resets
 * and evictions are events of this process. ROCr still aborts after a fault.
 *
 * Return: 0, -ENODEV if there is no ROCr or @agent is no GPU, or another negative errno.
 */
int gpf_hsa_device(uint64_t agent, const struct gpf_device **device);

/**
 * gpf_hsa_device_at() - as gpf_hsa_device(), for the GPU that some memory belongs to
 * @address: in device memory, as from hipMalloc()
 * @device: receives the description
 *
 * Return: 0, -ENODEV if no GPU owns @address, or another negative errno.
 */
int gpf_hsa_device_at(const void *address, const struct gpf_device **device);

#ifdef __cplusplus
}
#endif

#endif
