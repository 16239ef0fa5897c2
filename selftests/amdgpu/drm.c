// SPDX-License-Identifier: MIT
/* gpf_drm_device(), through the real libdrm_amdgpu. It needs the module, for the dma-buf. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>

#include <gpu_printf/drm.h>
#include <gpu_printf/printf.h>

#include "amdgpu/device.h"
#include "kselftest_harness.h"

FIXTURE(drm)
{
	amdgpu_device_handle handle;
	const struct gpf_device *device;
	struct gpf_queue *queue;
};

FIXTURE_SETUP(drm)
{
	uint32_t major, minor;

	if (access("/dev/gpu_printf", F_OK))
		SKIP(return, "the module is not loaded");
	ASSERT_EQ(0, amdgpu_device_initialize(open(STANDIN_RENDER_NODE, O_RDWR), &major, &minor,
					      &self->handle));
	ASSERT_EQ(0, gpf_drm_device(self->handle, &self->device) ?:
			     create_queue(self->device, &self->queue))
	TH_LOG("%s", gpf_last_error());
}

FIXTURE_TEARDOWN(drm)
{
	gpf_queue_close(self->queue);
	EXPECT_EQ(0, standin_buffer_count());
}

TEST_F(drm, queue_is_our_dma_buf_mapped_uncached)
{
	const struct standin_buffer *buffer = queue_buffer(self->queue);

	EXPECT_TRUE(buffer->foreign);
	EXPECT_EQ(AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_MTYPE_UC,
		  buffer->va_flags);
}

TEST_F(drm, counters_are_in_cached_vram)
{
	const struct standin_buffer *buffer = state_buffer(self->queue);

	EXPECT_EQ(AMDGPU_GEM_DOMAIN_VRAM, buffer->gem_domains);
	EXPECT_EQ(AMDGPU_VM_MTYPE_DEFAULT, buffer->va_flags & AMDGPU_VM_MTYPE_MASK);
}

TEST_F(drm, stores_at_the_gpus_addresses_are_read)
{
	gpu_printf_to(writer_on_gpu(self->queue), "render node %u\n", 128u);
	EXPECT_STREQ("render node 128\n", text_of(self->queue));
	EXPECT_STREQ(STANDIN_NAME, device_of(self->queue));
}

TEST_F(drm, gives_both_buffers_for_a_submission)
{
	amdgpu_bo_handle buffers[GPF_DRM_BUFFERS];
	uint32_t handles[GPF_DRM_BUFFERS];

	gpf_drm_buffers(self->device, buffers);
	for (int i = 0; i < GPF_DRM_BUFFERS; i++)
		ASSERT_EQ(0, amdgpu_bo_export(buffers[i], amdgpu_bo_handle_type_kms, &handles[i]));
	EXPECT_NE(handles[0], handles[1]);
}

TEST_F(drm, refuses_a_queue_that_is_not_pinned)
{
	const struct gpf_memory on_tmpfs = { .length = GPF_SITES_END };
	const struct gpf_device *device;
	uint64_t address;

	ASSERT_EQ(0, gpf_drm_device(self->handle, &device));
	EXPECT_EQ(-ENODEV, device->map(device->context, &on_tmpfs, &address));
	device->release(device->context);
}

TEST_HARNESS_MAIN
