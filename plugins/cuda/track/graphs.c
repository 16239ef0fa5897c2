// SPDX-License-Identifier: MIT
/* The executable graphs that have our stores in them, from their making to their end. */
#include <stdlib.h>

#include "graphs.h"
#include "stores.h"
#include "track.h"

#define POINTER(index) ((void *)call->args[index])

struct executable {
	struct executable *next;
	void *handle;
	struct gpf_tracked_context *context;
	struct gpf_track_graph *tracked;
	struct gpf_graph source; /* a program changes a node by its handle there */
	bool has_other_kernels;	 /* than those that were named */
	bool ran_untracked;
};

/* For the list. CUDA leaves it to the program to keep two threads off one graph. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct executable *executables;

static struct executable *find(void *handle, bool takes_out)
{
	struct executable **link = &executables, *found;

	pthread_mutex_lock(&mutex);
	while ((found = *link) && found->handle != handle)
		link = &found->next;
	if (found && takes_out)
		*link = found->next;
	pthread_mutex_unlock(&mutex);
	return found;
}

static struct executable *find_live(void *handle)
{
	struct executable *executable = find(handle, false);

	return executable && gpf_load_acquire(&executable->context->tracker) ? executable : NULL;
}

void gpf_tracked_graph(const struct gpf_tracked_context *context, void *handle,
		       struct gpf_tracked *launch)
{
	struct executable *executable = find(handle, false);

	launch->is_graph = true;
	if (executable && executable->context == context) {
		launch->graph = executable->tracked;
		launch->hides_kernels = executable->has_other_kernels;
	} else if (executable) {
		executable->ran_untracked = true;
	}
}

void gpf_graph_runs_untracked(void *handle)
{
	struct executable *executable = find(handle, false);

	if (executable)
		executable->ran_untracked = true;
}

static void free_executable(struct executable *executable)
{
	if (!executable)
		return;
	if (executable->tracked && executable->context->tracker && !executable->ran_untracked)
		gpf_track_graph_free(executable->context->tracker, executable->tracked);
	gpf_graph_clear(&executable->source);
	free(executable);
}

static struct gpf_log_kernel describe(const struct executable *executable,
				      const struct gpf_cu_kernel_node *node)
{
	return gpf_tracked_kernel(&executable->context->names, node->function ?: node->kernel,
				  node->grid, node->block);
}

static struct gpf_log_kernel *kernel_at(const struct executable *executable, uint32_t index)
{
	return gpf_track_graph_node(executable->context->tracker, executable->tracked, index)
		.kernel;
}

/* A graph that is launched from the device can have no such stores. */
static bool is_for_the_host(const struct gpf_driver_call *call)
{
	uint64_t flags = call->action == GPF_MAKE_GRAPH_WITH_FLAGS ? call->args[2] : 0;

	if (call->action == GPF_MAKE_GRAPH_WITH_PARAMETERS && POINTER(2))
		flags = *(const uint64_t *)call->args[2];
	return !(flags & GPF_CU_INSTANTIATE_DEVICE_LAUNCH);
}

/* Otherwise every edge would pass through another context, which may also end before the graph. */
static bool is_all_in(const struct gpf_graph *graph, const struct gpf_tracked_context *context)
{
	for (const struct gpf_graph_node *node = graph->nodes; node < graph->nodes + graph->count;
	     node++) {
		if (node->kernel.context && node->kernel.context != context->cuda.handle)
			return false;
	}
	return true;
}

static bool make_with_stores(struct executable *executable, const struct gpf_driver_call *call)
{
	struct gpf_graph *source = &executable->source;
	bool is_made;

	if (!gpf_graph_read(source, POINTER(1)) ||
	    !(executable->context = gpf_tracked_context(NULL)) ||
	    !is_all_in(source, executable->context))
		return false;
	executable->tracked =
		gpf_track_graph_new(executable->context->tracker, source->kernel_count);
	if (!executable->tracked)
		return false;
	for (const struct gpf_graph_node *node = source->nodes;
	     node < source->nodes + source->count; node++) {
		if (node->is_kernel)
			*kernel_at(executable, node->index) = describe(executable, &node->kernel);
	}
	is_made = gpf_graph_add_stores(source, executable->context, executable->tracked) &&
		  !gpf_call_driver(call);
	gpf_graph_remove_stores(source);
	return is_made;
}

static int make(const struct gpf_driver_call *call)
{
	struct executable *executable = calloc(1, sizeof(*executable));
	void **handle = POINTER(0);
	int result = 0;

	if (!executable || !handle || !is_for_the_host(call) ||
	    !make_with_stores(executable, call)) {
		bool is_damaged = executable && executable->source.is_damaged;

		free_executable(executable);
		executable = NULL;
		result = is_damaged ? GPF_CU_ERROR_OUT_OF_MEMORY : gpf_call_driver(call);
	}
	/* The handle may have been that of a graph which ended with its context. */
	if (!result && handle)
		free_executable(find(*handle, true));
	if (executable) {
		executable->handle = *handle;
		pthread_mutex_lock(&mutex);
		executable->next = executables;
		executables = executable;
		pthread_mutex_unlock(&mutex);
	}
	return result;
}

/* Launches from before the change may still run, so what has changed is no longer claimed. */
static void change(struct executable *executable, uint32_t index,
		   const struct gpf_cu_kernel_node *node)
{
	struct gpf_log_kernel changed = describe(executable, node),
			      *kept = kernel_at(executable, index);

	if (changed.name != kept->name)
		executable->has_other_kernels = true;
	else if (memcmp(&changed, kept, sizeof(changed)) != 0)
		*kept = (struct gpf_log_kernel){ .name = changed.name };
}

static int change_node(const struct gpf_driver_call *call)
{
	int result = gpf_call_driver(call);
	struct executable *executable = result ? NULL : find_live(POINTER(0));
	const struct gpf_graph_node *node =
		executable ? gpf_graph_find(&executable->source, POINTER(1)) : NULL;

	if (node && node->is_kernel)
		change(executable, node->index,
		       call->action == GPF_CHANGE_NODE ?
			       &((const struct gpf_cu_node *)call->args[2])->kernel :
			       POINTER(2));
	return result;
}

/* The program must not get the handle of a node that is about to go. */
static void hide_stores(const struct gpf_graph *graph, const struct gpf_driver_call *call)
{
	struct gpf_cu_update_result *outcome = POINTER(2);
	bool is_old = call->action == GPF_UPDATE_GRAPH_V1;
	void **nodes = is_old || !outcome ? POINTER(2) : outcome->nodes;

	for (int i = 0; nodes && i < (is_old ? 1 : 2); i++) {
		if (gpf_graph_is_store(graph, nodes[i]))
			nodes[i] = NULL;
	}
}

/* The new graph must have the stores that the executable one has. One that cannot differs anyway.
 */
static int update(const struct gpf_driver_call *call)
{
	struct executable *executable = find_live(POINTER(0));
	struct gpf_graph graph = {};
	bool has_stores = executable && gpf_graph_read(&graph, POINTER(1)) &&
			  graph.kernel_count == executable->source.kernel_count &&
			  gpf_graph_add_stores(&graph, executable->context, executable->tracked);
	int result = graph.is_damaged ? GPF_CU_ERROR_OUT_OF_MEMORY : gpf_call_driver(call);

	if (result)
		hide_stores(&graph, call);
	gpf_graph_remove_stores(&graph);
	for (size_t i = 0; has_stores && !result && i < graph.count; i++) {
		if (graph.nodes[i].is_kernel)
			change(executable, graph.nodes[i].index, &graph.nodes[i].kernel);
	}
	gpf_graph_clear(&graph);
	return result;
}

int gpf_track_graph_call(const struct gpf_driver_call *call)
{
	if (!gpf_track_is_on())
		return gpf_call_driver(call);
	switch (call->action) {
	case GPF_UPDATE_GRAPH:
	case GPF_UPDATE_GRAPH_V1:
		return update(call);
	case GPF_CHANGE_NODE:
	case GPF_CHANGE_KERNEL_NODE:
		return change_node(call);
	case GPF_DESTROY_GRAPH:
		free_executable(find(POINTER(0), true));
		return gpf_call_driver(call);
	default:
		return make(call);
	}
}
