// SPDX-License-Identifier: MIT
/* Tracking what is put in a stream. */
#include "context.h"
#include "graphs.h"
#include "track.h"

#define BACKLOG 16 /* unfinished launches, from which the host has time to spare */

#define POINTER(index) ((void *)call->args[index])

static void *stream_of(const struct gpf_driver_call *call)
{
	const struct gpf_cu_launch_config *config = POINTER(0);
	void *stream;

	switch (call->action) {
	case GPF_LAUNCH:
		stream = POINTER(8);
		break;
	case GPF_LAUNCH_CONFIGURED:
		stream = config ? config->stream : NULL;
		break;
	case GPF_RUN_GRAPH:
	case GPF_ADD_WORK:
		stream = POINTER(call->count - 1);
		break;
	case GPF_ADD_DEFAULT_WORK:
		stream = NULL;
		break;
	default:
		stream = POINTER(0);
	}
	return stream ?: call->is_per_thread ? GPF_CU_STREAM_PER_THREAD : GPF_CU_STREAM_LEGACY;
}

static bool is_programmatic(const struct gpf_cu_launch_config *config)
{
	for (unsigned int i = 0; config->attributes && i < config->attribute_count; i++) {
		if (config->attributes[i].id == GPF_CU_PROGRAMMATIC_STREAM_SERIALIZATION &&
		    config->attributes[i].value[0])
			return true;
	}
	return false;
}

/* Returns false unless @call launches something. */
static bool describe(struct gpf_tracked_context *context, const struct gpf_driver_call *call,
		     struct gpf_tracked *launch)
{
	const struct gpf_cu_launch_config *config = POINTER(0);
	const uintptr_t *a = call->args;

	if (call->action == GPF_LAUNCH) {
		launch->kernel = gpf_tracked_kernel(&context->names, POINTER(0),
						    (uint32_t[]){ a[1], a[2], a[3] },
						    (uint32_t[]){ a[4], a[5], a[6] });
	} else if (call->action == GPF_LAUNCH_CONFIGURED && config) {
		launch->kernel = gpf_tracked_kernel(&context->names, POINTER(1), config->grid,
						    config->block);
		/* CUDA does not say that our store keeps it from starting early. */
		launch->overlaps = is_programmatic(config);
	} else if (call->action == GPF_RUN_GRAPH) {
		gpf_tracked_graph(context, POINTER(0), launch);
	} else {
		return false;
	}
	return true;
}

/* Its memory barrier finds a kernel's bad store before the word says "finished". */
static bool store(struct gpf_tracked_context *context, void *stream,
		  const struct gpf_tracked *launch, uint32_t value)
{
	int result = gpf_track_cu.cuStreamWriteValue32(stream, launch->device_address, value, 0);

	if (!result || gpf_cuda_is_fatal(result))
		return true;
	gpf_store_release(&context->cannot_store, true);
	gpf_cuda_check(result, "have a stream store a word");
	gpf_track_miss(context->tracker, gpf_last_error());
	return false;
}

/* A marker costs the host more than a store and the GPU less, and alone on the GPU it finds room.
 */
static bool store_finished(struct gpf_tracked_context *context, void *stream,
			   const struct gpf_tracked *launch)
{
	if (launch->has_only_stream && launch->unfinished > BACKLOG && !launch->is_graph &&
	    gpf_marker_launch(&context->marker, stream, launch->device_address, launch->finished))
		return true;
	return store(context, stream, launch, launch->finished);
}

static int launch_tracked(struct gpf_tracked_context *context, const struct gpf_driver_call *call,
			  void *stream, const struct gpf_tracked *launch)
{
	bool is_tracked = !launch->waits || store(context, stream, launch, launch->begun);
	int result = gpf_call_driver(call);

	/* A launch that blocks returns its own fault. Any other error means that it was not made.
	 */
	if (result)
		is_tracked &= gpf_cuda_launches_block() && gpf_tracked_context_error(context);
	else
		is_tracked = is_tracked && store_finished(context, stream, launch);
	gpf_track_end(launch, is_tracked);
	return result;
}

static int call_untracked(const struct gpf_driver_call *call)
{
	if (call->action == GPF_RUN_GRAPH)
		gpf_graph_runs_untracked(POINTER(0));
	return gpf_call_driver(call);
}

static int call_in_unknown_stream(struct gpf_tracked_context *context,
				  const struct gpf_driver_call *call)
{
	int result = call_untracked(call);

	if (!result)
		gpf_track_miss(context->tracker, "CUDA has no id for their stream");
	return result;
}

/* A stream that is being captured is left alone: the program may look at the graph that it gets. */
int gpf_track_call(const struct gpf_driver_call *call)
{
	struct gpf_tracked_context *context;
	struct gpf_tracked launch = {};
	int is_capturing;
	void *stream;
	uint64_t id;

	if (!gpf_track_is_on())
		return gpf_call_driver(call);
	stream = stream_of(call);
	if (gpf_cu.cuStreamIsCapturing(stream, &is_capturing) || is_capturing)
		return call_untracked(call);
	context = gpf_tracked_context(stream);
	if (!context)
		return call_untracked(call);
	if (gpf_track_cu.cuStreamGetId(stream, &id))
		return call_in_unknown_stream(context, call);

	if (!describe(context, call, &launch))
		gpf_track_other_work(context->tracker, id);
	else if (gpf_track_begin(context->tracker, id, &launch))
		return launch_tracked(context, call, stream, &launch);
	return call_untracked(call);
}
