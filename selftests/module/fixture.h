/* SPDX-License-Identifier: MIT */
/* A test with the device open, which leaves no orphan and no changed parameter behind. */
#ifndef GPF_SELFTESTS_FIXTURE_H
#define GPF_SELFTESTS_FIXTURE_H

#include "module/device.h"

#include "kselftest_harness.h"

/* Long enough for an emulated debug kernel on a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

FIXTURE(module)
{
	int device;
};

FIXTURE_SETUP(module)
{
	self->device = open_device();
}

/* The test's own queues are still live here, and become orphans when their descriptors go. */
FIXTURE_TEARDOWN(module)
{
	close_range(self->device + 1, ~0u, 0);
	remove_orphans(self->device);
	restore_parameters();
}

#define EXPECT_EVENT(device, ...)                                \
	do {                                                     \
		char wanted_[GPU_PRINTF_EVENT_MAX];              \
                                                                 \
		snprintf(wanted_, sizeof(wanted_), __VA_ARGS__); \
		EXPECT_STREQ(wanted_, next_event(device));       \
	} while (0)

#define EXPECT_STATE(id, wanted_state, wanted_code)                       \
	do {                                                              \
		struct gpu_printf_query found_;                           \
                                                                          \
		EXPECT_EQ(0, query(self->device, id, &found_));           \
		EXPECT_EQ(GPU_PRINTF_STATE_##wanted_state, found_.state); \
		EXPECT_EQ(wanted_code, found_.code);                      \
	} while (0)

#endif
