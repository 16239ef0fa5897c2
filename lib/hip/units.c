// SPDX-License-Identifier: MIT
/*
 * HIP only says where a unit's link is. All else goes through ROCr, which knows nothing of the
 * program's streams, and so neither waits for them nor becomes part of their capture.
 */
#include <errno.h>
#include <inttypes.h>

#include <gpu_printf/hip.h>
#include <gpu_printf/hsa.h>
#include <gpu_printf/writer/unit.h>

#include "amdgpu/rocr.h"
#include "hip/runtime.h"
#include "hip/units.h"
#include "util.h"

#define MAX_DEVICES 256 /* twice the render nodes that libhsakmt can use */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct gpf_unit *newest;
static const struct gpf_unit *newest_served[MAX_DEVICES];

void gpf_hip_unit_add(struct gpf_unit *unit)
{
	unit->next = gpf_load_acquire(&newest);
	while (!__atomic_compare_exchange_n(&newest, &unit->next, unit, true, __ATOMIC_RELEASE,
					    __ATOMIC_ACQUIRE))
		;
}

/* On the current device. NULL if the unit has no code for it, which only a launch can mind. */
static struct gpf_hip_link *find_link(const struct gpf_unit *unit)
{
	const int earlier_error = hipPeekAtLastError();
	void *link;

	if (!hipGetSymbolAddress(&link, unit->writer_symbol))
		return link;
	if (!earlier_error)
		hipGetLastError();
	return NULL;
}

static int tell_of_lost_lines(const struct gpf_hip_link *link)
{
	uint64_t lines = 0;
	int err = ROCR(hsa_memory_copy, &lines, &link->lost_lines, sizeof(lines));

	if (lines)
		gpf_warn("%" PRIu64 " line%s lost: a kernel ran before it had a queue (link what "
			 "launches it with `gpu-printf flags --hipcc`, or synchronize once before)",
			 lines, lines == 1 ? "" : "s");
	return err;
}

static int serve_unit(const struct gpf_unit *unit)
{
	struct gpf_hip_link *link = find_link(unit);
	const struct gpf_device *gpu;
	struct gpf_queue *queue;
	uint64_t writer;
	int err;

	if (!link)
		return 0;
	err = gpf_rocr_find()			    ?:
		      gpf_hsa_device_at(link, &gpu) ?:
						      gpf_queue_default(gpu, unit->layout, &queue);
	if (err)
		return err;
	writer = (uintptr_t)gpf_queue_writer(queue);
	return ROCR(hsa_memory_copy, &link->writer, &writer, sizeof(writer)) ?:
		       tell_of_lost_lines(link);
}

static void serve_current_device(int device)
{
	const struct gpf_unit *first;
	int err = 0;

	pthread_mutex_lock(&mutex);
	first = gpf_load_acquire(&newest);
	for (const struct gpf_unit *unit = first; unit != newest_served[device] && !err;
	     unit = unit->next)
		err = serve_unit(unit);
	if (err)
		gpf_warn("what HIP device %d prints is lost: %s", device, gpf_last_error());
	gpf_store_release(&newest_served[device], first);
	pthread_mutex_unlock(&mutex);
}

void gpf_hip_serve(void *stream)
{
	const int caller_errno = errno;
	int current, device;

	/* With no device or a bad stream, the program's own call has the error to give. */
	if (hipGetDevice(&current))
		return;
	device = stream ? hipGetStreamDeviceId(stream) : current;
	if (device < 0 || device >= MAX_DEVICES ||
	    gpf_load_acquire(&newest_served[device]) == gpf_load_acquire(&newest))
		return;

	if (device != current)
		hipSetDevice(device);
	serve_current_device(device);
	if (device != current)
		hipSetDevice(current);
	errno = caller_errno;
}

int gpf_hip_queue_create(const struct gpf_queue_options *options, struct gpf_queue **queue)
{
	const struct gpf_unit *unit = gpf_load_acquire(&newest);
	const struct gpf_hip_link *link = NULL;
	struct gpf_queue_options ours;
	int device, result = hipGetDevice(&device);
	int err;

	if (result)
		return gpf_fail(-ENODEV, "HIP has no device: %s", hipGetErrorString(result));
	for (; unit && !link; unit = unit->next)
		link = find_link(unit);
	if (!link)
		return gpf_fail(-ENODEV,
				"no source file that can print was compiled for HIP device %d",
				device);

	err = gpf_copy_options(&ours, sizeof(ours), options);
	ours.size = sizeof(ours);
	return err ?: gpf_hsa_device_at(link, &ours.device) ?: gpf_queue_create(&ours, queue);
}
