// SPDX-License-Identifier: MIT
/* gpf_hsa_device(), through the real ROCr. */
#include <hsa/hsa_ext_amd.h>
#include <linux/kfd_ioctl.h>

#include <gpu_printf/hsa.h>
#include <gpu_printf/printf.h>

#include "amdgpu/device.h"
#include "amdgpu/start_rocr.h"
#include "kselftest_harness.h"

FIXTURE(hsa)
{
	struct gpf_queue *queue;
};

FIXTURE_SETUP(hsa)
{
	const struct gpf_device *device;

	ASSERT_EQ(0, gpf_hsa_device(start_rocr().handle, &device) ?:
			     create_queue(device, &self->queue))
	TH_LOG("%s", gpf_last_error());
}

FIXTURE_TEARDOWN(hsa)
{
	gpf_queue_close(self->queue);
}

TEST_F(hsa, queue_is_a_coherent_user_pointer)
{
	EXPECT_EQ(COHERENT_USER_MEMORY,
		  queue_buffer(self->queue)->kfd_flags & COHERENT_USER_MEMORY);
}

TEST_F(hsa, counters_are_in_cached_vram)
{
	const uint32_t flags = state_buffer(self->queue)->kfd_flags;

	EXPECT_NE(0, flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM);
	EXPECT_EQ(0, flags & KFD_IOC_ALLOC_MEM_FLAGS_COHERENT);
}

TEST_F(hsa, stores_at_the_gpus_addresses_are_read)
{
	gpu_printf_to(writer_on_gpu(self->queue), "%s %.1f\n", "agent", 0.5);
	EXPECT_STREQ("agent 0.5\n", text_of(self->queue));
}

TEST_F(hsa, names_the_gpu)
{
	EXPECT_STREQ(STANDIN_NAME, device_of(self->queue));
}

TEST_F(hsa, closing_takes_the_queue_from_the_gpu)
{
	const uint64_t address = queue_buffer(self->queue)->address;

	gpf_queue_close(self->queue);
	self->queue = NULL;
	EXPECT_EQ(NULL, standin_find(address));
}

TEST_F(hsa, finds_the_gpu_that_owns_an_address)
{
	const struct gpf_device *device;

	ASSERT_EQ(0, gpf_hsa_device_at(gpf_queue_writer(self->queue), &device));
	EXPECT_STREQ(STANDIN_NAME, device->name);
	device->release(device->context);
	EXPECT_EQ(-ENODEV, gpf_hsa_device_at(&device, &device));
}

TEST(refuses_before_rocr_is_initialised)
{
	const struct gpf_device *device;

	EXPECT_EQ(-ENODEV, gpf_hsa_device(1, &device));
	EXPECT_STREQ("the agent is not a GPU, or ROCr is not initialised", gpf_last_error());
}

TEST_HARNESS_MAIN
