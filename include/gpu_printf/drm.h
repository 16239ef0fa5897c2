/* SPDX-License-Identifier: MIT */
/* Queues for programs that submit through libdrm_amdgpu. Link with -lgpuprintf-amdgpu. */
#ifndef GPU_PRINTF_DRM_H
#define GPU_PRINTF_DRM_H

#include <gpu_printf/device.h>

#ifdef __cplusplus
extern "C" {
#endif

struct amdgpu_bo;
struct amdgpu_device;

#define GPF_DRM_BUFFERS 2

/**
 * gpf_drm_device() - describe a GPU that the program drives through libdrm_amdgpu
 * @handle: an amdgpu_device_handle that outlasts the queue. The writer handle will be an address
 *          in its address space.
 * @device: receives the description, to hand to gpf_queue_create() once
 *
 * The queue reaches the GPU as a dma-buf, so without the module gpf_queue_create() fails with
 * -ENODEV. From now on the GPU's resets are events of this process, if /dev/kfd can be opened.
 *
 * Return: 0, or a negative errno.
 */
int gpf_drm_device(struct amdgpu_device *handle, const struct gpf_device **device);

/**
 * gpf_drm_buffers() - get what belongs in the buffer list of each submission that prints
 * @device: from gpf_drm_device(), while its queue is open
 * @buffers: receives amdgpu_bo_handles, which stay the library's
 */
void gpf_drm_buffers(const struct gpf_device *device, struct amdgpu_bo *buffers[GPF_DRM_BUFFERS]);

#ifdef __cplusplus
}
#endif

#endif
