// SPDX-License-Identifier: MIT
/* gpf_kfd_device(), through the real libhsakmt. */
#include <amdgpu_drm.h>
#include <hsakmt.h>
#include <linux/kfd_ioctl.h>

#include <gpu_printf/kfd.h>
#include <gpu_printf/printf.h>

#include "amdgpu/device.h"
#include "kselftest_harness.h"

FIXTURE(kfd)
{
	struct gpf_queue *queue;
	unsigned int buffers_before;
};

FIXTURE_SETUP(kfd)
{
	const struct gpf_device *device;
	HsaSystemProperties system;

	ASSERT_EQ(HSAKMT_STATUS_SUCCESS, hsaKmtOpenKFD());
	ASSERT_EQ(HSAKMT_STATUS_SUCCESS, hsaKmtAcquireSystemProperties(&system));
	self->buffers_before = standin_buffer_count();
	ASSERT_EQ(0, gpf_kfd_device(STANDIN_NODE, 0, STANDIN_LOCATION, &device) ?:
			     create_queue(device, &self->queue))
	TH_LOG("%s", gpf_last_error());
}

FIXTURE_TEARDOWN(kfd)
{
	gpf_queue_close(self->queue);
	EXPECT_EQ(self->buffers_before, standin_buffer_count());
}

TEST_F(kfd, queue_is_a_coherent_user_pointer)
{
	EXPECT_EQ(COHERENT_USER_MEMORY,
		  queue_buffer(self->queue)->kfd_flags & COHERENT_USER_MEMORY);
}

TEST_F(kfd, counters_are_in_vram)
{
	EXPECT_EQ(AMDGPU_GEM_DOMAIN_VRAM, state_buffer(self->queue)->gem_domains);
}

TEST_F(kfd, stores_at_the_gpus_addresses_are_read)
{
	gpu_printf_to(writer_on_gpu(self->queue), "%s %d\n", "node", STANDIN_NODE);
	EXPECT_STREQ("node 1\n", text_of(self->queue));
}

TEST_F(kfd, names_the_gpu)
{
	EXPECT_STREQ(STANDIN_NAME, device_of(self->queue));
}

TEST_F(kfd, refuses_a_node_that_is_no_gpu)
{
	const struct gpf_device *device;

	EXPECT_EQ(-ENODEV, gpf_kfd_device(0, 0, 0, &device));
	EXPECT_STREQ("GPU 0000:00:00.0 is not in /sys/devices/virtual/kfd/kfd/topology/nodes",
		     gpf_last_error());
}

TEST_F(kfd, refuses_a_node_that_libhsakmt_does_not_have)
{
	const struct gpf_device *device;
	struct gpf_queue *queue;

	ASSERT_EQ(0, gpf_kfd_device(7, 0, STANDIN_LOCATION, &device));
	EXPECT_EQ(-EIO, create_queue(device, &queue));
}

TEST_HARNESS_MAIN
