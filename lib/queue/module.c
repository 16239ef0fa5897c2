// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <uapi/gpu_printf.h>

#include "queue/module.h"

/* The device is opened for each call: a descriptor that we kept would stand in rmmod's way. */
static int call(unsigned long command, void *request)
{
	int device = open(GPU_PRINTF_DEVICE, O_RDONLY | O_CLOEXEC);
	int result;

	if (device < 0) {
		bool absent = errno == ENOENT || errno == ENXIO;
		bool barred = errno == EACCES || errno == EPERM;

		/* A user who is barred from the module has no queues in it. */
		return absent || (barred && command != GPU_PRINTF_IOC_CREATE) ? -ENODEV : -errno;
	}

	do
		result = ioctl(device, command, request);
	while (result < 0 && errno == EINTR);
	if (result < 0)
		result = -errno;
	close(device);
	return result;
}

static int call_on(unsigned long command, uint64_t id)
{
	struct gpu_printf_target target = { .size = sizeof(target), .id = id };

	return call(command, &target);
}

int gpf_module_pin(int memfd, void *address, size_t length, uint64_t *id)
{
	struct gpu_printf_create create = {
		.size = sizeof(create),
		.memfd = memfd,
		.address = (uintptr_t)address,
		.length = length,
	};
	int owner_fd = call(GPU_PRINTF_IOC_CREATE, &create);

	if (owner_fd >= 0)
		*id = create.id;
	return owner_fd;
}

int gpf_module_destroy(int owner_fd)
{
	return ioctl(owner_fd, GPU_PRINTF_IOC_DESTROY, 0UL) ? -errno : 0;
}

int gpf_module_open(uint64_t id)
{
	return call_on(GPU_PRINTF_IOC_OPEN, id);
}

int gpf_module_export(uint64_t id)
{
	return call_on(GPU_PRINTF_IOC_EXPORT, id);
}

int gpf_module_remove(uint64_t id)
{
	return call_on(GPU_PRINTF_IOC_REMOVE, id);
}

static enum gpf_owner_state owner_state(uint32_t state)
{
	switch (state) {
	case GPU_PRINTF_STATE_LIVE:
		return GPF_OWNER_LIVE;
	case GPU_PRINTF_STATE_EXITED:
		return GPF_OWNER_EXITED;
	case GPU_PRINTF_STATE_KILLED:
		return GPF_OWNER_KILLED;
	case GPU_PRINTF_STATE_EXECED:
		return GPF_OWNER_EXECED;
	case GPU_PRINTF_STATE_ABANDONED:
		return GPF_OWNER_CLOSED;
	default:
		return GPF_OWNER_DIED;
	}
}

int gpf_module_query(uint64_t id, struct gpf_module_queue *queue)
{
	struct gpu_printf_query query = { .size = sizeof(query), .id = id };
	int err = call(GPU_PRINTF_IOC_QUERY, &query);

	if (err)
		return err;

	queue->pid = query.pid;
	queue->state = owner_state(query.state);
	queue->code = query.code;
	return 0;
}

int gpf_module_next(uint64_t after, uint64_t *id)
{
	struct gpu_printf_query query = {
		.size = sizeof(query),
		.flags = GPU_PRINTF_QUERY_NEXT,
		.id = after,
	};
	int err = call(GPU_PRINTF_IOC_QUERY, &query);

	if (!err)
		*id = query.id;
	return err;
}
