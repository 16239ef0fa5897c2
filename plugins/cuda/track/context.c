// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "context.h"
#include "runtime/cuda/device.h"
#include "runtime/runtime.h"
#include "track.h"

#define CUDA_ERROR_DEINITIALIZED 4
#define CUDA_ERROR_CONTEXT_IS_DESTROYED 709
#define ASK_PERIOD_NS (100 * NSEC_PER_MSEC)

#define DRIVER_NAME(name, suffix, ...) #name suffix,

struct gpf_track_driver gpf_track_cu;
__thread bool gpf_track_is_asking;

/* Held while a tracker is made, closed, or used by a thread that is not in its context. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct gpf_tracked_context *contexts;
static pid_t owner;

/* No thread may use a context while another destroys it, so none is asked about meanwhile. */
static pthread_mutex_t asking_mutex = PTHREAD_MUTEX_INITIALIZER;
static int ending_calls;

bool gpf_track_is_on(void)
{
	static const char *const names[] = { GPF_TRACK_CALLS(DRIVER_NAME) NULL };
	static struct gpf_driver driver = { "libcuda.so.1", 0, names, .functions = &gpf_track_cu };
	static bool has_failed;

	if (likely(!gpf_tracking()) || gpf_load_acquire(&has_failed))
		return false;
	if (!gpf_cuda_load() && !gpf_driver_load(&driver))
		return true;
	if (!__atomic_exchange_n(&has_failed, true, __ATOMIC_ACQ_REL))
		gpf_warn("no launch is tracked: %s (it takes a driver for CUDA 12.3)",
			 gpf_last_error());
	return false;
}

int gpf_tracked_context_error(struct gpf_tracked_context *context)
{
	int mode, result = 0;

	pthread_mutex_lock(&asking_mutex);
	if (!ending_calls && gpf_cuda_enter(&context->cuda, &mode)) {
		gpf_track_is_asking = true;
		result = gpf_cu.cuStreamQuery(context->idle_stream);
		gpf_track_is_asking = false;
		gpf_cuda_leave(mode);
	}
	pthread_mutex_unlock(&asking_mutex);
	return gpf_cuda_is_fatal(result) && result != CUDA_ERROR_DEINITIALIZED &&
			       result != CUDA_ERROR_CONTEXT_IS_DESTROYED ?
		       result :
		       0;
}

static void count_ending_calls(int change)
{
	pthread_mutex_lock(&asking_mutex);
	ending_calls += change;
	pthread_mutex_unlock(&asking_mutex);
}

static void check(struct gpf_tracked_context *context)
{
	struct gpf_tracker *tracker = gpf_load_acquire(&context->tracker);
	int error = tracker ? gpf_tracked_context_error(context) : 0;
	const char *reason = NULL;

	if (!error)
		return;
	gpf_cu.cuGetErrorString(error, &reason);
	gpf_tracker_fail(tracker, reason ?: "an unknown error has ended the context");
}

/* A program may never make a call that returns the error, or make one that the hook does not see.
 */
static void check_now_and_then(void *data)
{
	struct gpf_tracked_context *context = data;
	uint64_t now = gpf_now(CLOCK_MONOTONIC);

	if (now - gpf_load_acquire(&context->asked_ns) < ASK_PERIOD_NS)
		return;
	gpf_store_release(&context->asked_ns, now);
	check(context);
}

static void check_all(void)
{
	pthread_mutex_lock(&mutex);
	for (struct gpf_tracked_context *context = contexts; context; context = context->next)
		check(context);
	pthread_mutex_unlock(&mutex);
}

void gpf_track_before_end(void)
{
	check_all();
	count_ending_calls(1);
}

static void check_at_exit(void)
{
	if (owner == getpid())
		gpf_track_before_end();
}

/* A launch that is only refused, as for too many registers, has an error in the same range. */
void gpf_track_result(int result)
{
	if (likely(!gpf_cuda_is_fatal(result) || !gpf_load_acquire(&contexts)))
		return;
	/* Not with the mutex: the thread that a flush waits for may come here too. */
	gpf_flush();
	check_all();
}

/* Portable, since a graph can have nodes in other contexts. */
static int map(void *data, const struct gpf_memory *memory, uint64_t *address)
{
	struct gpf_tracked_context *context = data;
	int result = gpf_cu.cuMemHostRegister(memory->address, memory->length,
					      CU_MEMHOSTREGISTER_DEVICEMAP |
						      GPF_CU_MEMHOSTREGISTER_PORTABLE);

	if (!result) {
		context->memory = memory->address;
		result = gpf_cu.cuMemHostGetDevicePointer(address, memory->address, 0);
	}
	result = result ?: gpf_cu.cuStreamCreate(&context->idle_stream, CU_STREAM_NON_BLOCKING);
	return gpf_cuda_check(result, "map the queue");
}

static void release(void *data)
{
	struct gpf_tracked_context *context = data;
	int mode;

	if (!gpf_cuda_enter(&context->cuda, &mode))
		return;
	if (context->memory)
		gpf_cu.cuMemHostUnregister(context->memory);
	if (context->idle_stream)
		gpf_cu.cuStreamDestroy(context->idle_stream);
	gpf_cuda_leave(mode);
}

static int make_tracker(struct gpf_tracked_context *context)
{
	char name[GPF_CUDA_NAME_SIZE];
	const struct gpf_device device = { sizeof(device), name, context, map, .release = release };
	struct gpf_tracker *tracker;
	int mode, err;

	if (!gpf_cuda_enter(&context->cuda, &mode))
		return gpf_fail(-ENODEV, "it has ended");
	err = gpf_cuda_name(name) ?:
		      gpf_tracker_create(&device, check_now_and_then, context, &tracker);
	if (!err)
		gpf_marker_load(&context->marker);
	gpf_cuda_leave(mode);
	if (err)
		return err;
	context->names.tracker = tracker;
	gpf_store_release(&context->tracker, tracker);
	return 0;
}

static struct gpf_tracked_context *find(uint64_t id)
{
	struct gpf_tracked_context *context = gpf_load_acquire(&contexts);

	while (context && context->cuda.id != id)
		context = context->next;
	return context;
}

static struct gpf_tracked_context *find_or_add(const struct gpf_cuda_context *cuda)
{
	struct gpf_tracked_context *context = find(cuda->id);

	if (context)
		return context;
	context = malloc(sizeof(*context));
	if (context)
		*context = (struct gpf_tracked_context){ contexts, .cuda = *cuda,
							 .asked_ns = gpf_now(CLOCK_MONOTONIC) };
	if (context ? make_tracker(context) : gpf_fail_memory())
		gpf_warn("a context's launches are not tracked: %s", gpf_last_error());
	/* It runs before the handler of the runtime, which has started by now. */
	if (!owner)
		atexit(check_at_exit);
	owner = getpid();
	if (context)
		gpf_store_release(&contexts, context);
	return context;
}

/* A launch through a CUkernel goes to its stream's context, whichever is current. */
static int identify(void *stream, struct gpf_cuda_context *cuda)
{
	void *green;

	if (!stream || !gpf_cu.cuStreamGetCtx ||
	    gpf_cu.cuStreamGetCtx(stream, &cuda->handle, &green))
		return gpf_cuda_current(cuda);
	return gpf_cu.cuCtxGetId(cuda->handle, &cuda->id);
}

struct gpf_tracked_context *gpf_tracked_context(void *stream)
{
	struct gpf_tracked_context *context;
	struct gpf_cuda_context cuda;

	if (identify(stream, &cuda))
		return NULL;
	context = find(cuda.id);
	if (unlikely(!context)) {
		pthread_mutex_lock(&mutex);
		context = find_or_add(&cuda);
		pthread_mutex_unlock(&mutex);
	}
	return context && context->tracker && !gpf_load_acquire(&context->cannot_store) ? context :
											  NULL;
}

void gpf_track_forget_kernels(void)
{
	for (struct gpf_tracked_context *context = gpf_load_acquire(&contexts); context;
	     context = context->next)
		gpf_forget_kernels(&context->names);
}

void gpf_track_after_end(void)
{
	count_ending_calls(-1);
	pthread_mutex_lock(&mutex);
	for (struct gpf_tracked_context *context = contexts; context; context = context->next) {
		struct gpf_tracker *tracker = context->tracker;
		int mode;

		if (!tracker)
			continue;
		if (gpf_cuda_enter(&context->cuda, &mode)) {
			gpf_cuda_leave(mode);
			continue;
		}
		gpf_store_release(&context->tracker, NULL);
		gpf_tracker_close(tracker);
		gpf_forget_kernels(&context->names);
	}
	pthread_mutex_unlock(&mutex);
}
