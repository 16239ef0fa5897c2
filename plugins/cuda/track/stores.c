// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "stores.h"
#include "util.h"

static int compare_handles(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)(*(struct gpf_graph_node *const *)left)->handle;
	uintptr_t b = (uintptr_t)(*(struct gpf_graph_node *const *)right)->handle;

	return (a > b) - (a < b);
}

struct gpf_graph_node *gpf_graph_find(const struct gpf_graph *graph, void *handle)
{
	struct gpf_graph_node *wanted = &(struct gpf_graph_node){ .handle = handle };
	struct gpf_graph_node **found = bsearch(&wanted, graph->by_handle, graph->count,
						sizeof(struct gpf_graph_node *), compare_handles);

	return found ? *found : NULL;
}

/* No node can be taken out of a graph that allocates, and a graph within a graph may do that. */
static bool read_node(struct gpf_graph *graph, struct gpf_graph_node *node)
{
	int type, value[16] __attribute__((aligned(8))) = {};

	if (gpf_track_cu.cuGraphNodeGetType(node->handle, &type) || type == GPF_CU_NODE_GRAPH ||
	    type == GPF_CU_NODE_MEM_ALLOC || type == GPF_CU_NODE_MEM_FREE ||
	    type > GPF_CU_NODE_BATCH_MEM_OP)
		return false;
	node->is_kernel = type == GPF_CU_NODE_KERNEL;
	if (!node->is_kernel)
		return true;
	node->index = graph->kernel_count++;
	/* The device could change its grid, or switch it off. */
	if (!gpf_track_cu.cuGraphKernelNodeGetAttribute(node->handle, GPF_CU_DEVICE_UPDATABLE,
							value) &&
	    value[0])
		return false;
	return !gpf_track_cu.cuGraphKernelNodeGetParams(node->handle, &node->kernel);
}

/* A store between two kernels with a programmatic edge would keep them from overlapping. */
static bool read_edges(struct gpf_graph *graph, struct gpf_graph_node *node, uint64_t *data)
{
	void **handles = graph->handles;
	size_t count = 0;

	if (gpf_track_cu.cuGraphNodeGetDependencies(node->handle, NULL, NULL, &count) ||
	    count > graph->count ||
	    (count && gpf_track_cu.cuGraphNodeGetDependencies(node->handle, handles, data, &count)))
		return false;
	node->before = calloc(count + 1, sizeof(struct gpf_graph_node *));
	for (size_t i = 0; node->before && i < count; i++) {
		node->before[i] = gpf_graph_find(graph, handles[i]);
		if (data[i] || !node->before[i])
			return false;
		node->before[i]->after_count++;
	}
	node->before_count = count;
	return node->before;
}

static bool has_branches(const struct gpf_graph *graph)
{
	size_t roots = 0;

	for (size_t i = 0; i < graph->count; i++) {
		roots += !graph->nodes[i].before_count;
		if (roots > 1 || graph->nodes[i].after_count > 1)
			return true;
	}
	return false;
}

static bool read_nodes(struct gpf_graph *graph, uint64_t *data)
{
	size_t count = graph->count;
	bool ok = !gpf_track_cu.cuGraphGetNodes(graph->handle, graph->handles, &count) &&
		  count == graph->count;

	for (size_t i = 0; ok && i < count; i++) {
		graph->nodes[i].handle = graph->handles[i];
		graph->by_handle[i] = &graph->nodes[i];
		ok = read_node(graph, &graph->nodes[i]);
	}
	if (ok)
		qsort(graph->by_handle, count, sizeof(struct gpf_graph_node *), compare_handles);
	for (size_t i = 0; ok && i < count; i++)
		ok = read_edges(graph, &graph->nodes[i], data);
	for (struct gpf_graph_node *node = graph->nodes; ok && node < graph->nodes + count;
	     node++) {
		node->is_chained = node->is_kernel && node->before_count == 1 &&
				   node->before[0]->is_kernel && node->before[0]->after_count == 1;
		if (node->is_chained)
			node->before[0]->chained = node;
	}
	graph->has_branches = has_branches(graph);
	return ok;
}

bool gpf_graph_read(struct gpf_graph *graph, void *handle)
{
	size_t count = 0;
	uint64_t *data;
	bool ok;

	*graph = (struct gpf_graph){ .handle = handle };
	if (gpf_track_cu.cuGraphGetNodes(handle, NULL, &count) || !count)
		return false;
	graph->nodes = calloc(count, sizeof(*graph->nodes));
	graph->by_handle = calloc(count, sizeof(struct gpf_graph_node *));
	graph->count = graph->nodes ? count : 0;
	graph->handles = calloc(count, sizeof(*graph->handles));
	data = calloc(count, sizeof(*data));
	ok = graph->nodes && graph->by_handle && graph->handles && data && read_nodes(graph, data);
	free(data);
	return ok && graph->kernel_count;
}

static bool add_store(const struct gpf_graph *graph, const struct gpf_tracked_context *context,
		      uint64_t address, uint32_t value, void **added)
{
	struct gpf_cu_write_value store = { GPF_CU_WRITE_VALUE_32, address, .value = value };
	struct gpf_cu_batch_node batch = { context->cuda.handle, 1, .operations = &store };
	void *node;

	if (gpf_track_cu.cuGraphAddBatchMemOpNode(&node, graph->handle, NULL, 0, &batch))
		return false;
	*added = node;
	return true;
}

/* A marker is quicker than a store, and may wait for room since @kernel will have to. */
static bool add_begin(const struct gpf_graph *graph, const struct gpf_tracked_context *context,
		      const struct gpf_track_graph *tracked, uint64_t address,
		      const struct gpf_graph_node *kernel, void **added)
{
	uint32_t value = gpf_track_graph_node(context->tracker, tracked, kernel->index).value;

	if (!context->marker.kernel)
		return add_store(graph, context, address, value, added);
	return gpf_marker_add_node(&context->marker, graph->handle, kernel->handle, address, value,
				   added);
}

/*
 * A store needs no room on the GPU. But for stores in branches the driver takes more and more
 * streams, which can wait behind the program's own.
 */
static bool add_end(const struct gpf_graph *graph, const struct gpf_tracked_context *context,
		    uint64_t address, struct gpf_graph_node *kernel)
{
	if (!graph->has_branches)
		return add_store(graph, context, address, 0, &kernel->exit);
	return gpf_marker_add_node(&context->marker, graph->handle, kernel->handle, address, 0,
				   &kernel->exit);
}

/* A chain has one word, and one store between two kernels says that one has ended and one begun. */
static bool add_chain(const struct gpf_graph *graph, const struct gpf_tracked_context *context,
		      const struct gpf_track_graph *tracked, struct gpf_graph_node *node)
{
	uint64_t word = gpf_track_graph_node(context->tracker, tracked, node->index).device_address;
	bool ok = add_begin(graph, context, tracked, word, node, &node->entry);

	for (; ok && node->chained; node = node->chained)
		ok = add_begin(graph, context, tracked, word, node->chained, &node->exit);
	return ok && add_end(graph, context, word, node);
}

static bool add_edge(const struct gpf_graph *graph, void *from, void *to)
{
	return !from || !to ||
	       !gpf_track_cu.cuGraphAddDependencies(graph->handle, &from, &to, NULL, 1);
}

static bool remove_edge(const struct gpf_graph *graph, void *from, void *to)
{
	return !gpf_track_cu.cuGraphRemoveDependencies(graph->handle, &from, &to, NULL, 1);
}

/*
 * Our nodes go into the program's edges, and not beside them. The driver would take that for a
 * branch and give it a stream, which can wait behind the program's own. An update pairs nodes by
 * the order of their dependencies, so that order stays.
 */
static bool reroute_edges(const struct gpf_graph *graph, struct gpf_graph_node *node)
{
	bool ok = true;

	for (size_t i = 0; ok && i < node->before_count; i++) {
		const struct gpf_graph_node *before = node->before[i];

		if (!remove_edge(graph, before->handle, node->handle))
			return false;
		node->is_rerouted = true;
		ok = add_edge(graph, before->exit ?: before->handle, node->entry ?: node->handle);
	}
	return ok && add_edge(graph, node->entry, node->handle) &&
	       add_edge(graph, node->handle, node->exit);
}

/* Once our nodes are gone, only some of the program's edges are left, and in another order. */
static bool restore_edges(const struct gpf_graph *graph, const struct gpf_graph_node *node)
{
	size_t left = node->before_count;
	bool ok =
		!gpf_track_cu.cuGraphNodeGetDependencies(node->handle, graph->handles, NULL, &left);

	for (size_t i = 0; ok && i < left; i++)
		ok = remove_edge(graph, graph->handles[i], node->handle);
	for (size_t i = 0; ok && i < node->before_count; i++)
		ok = add_edge(graph, node->before[i]->handle, node->handle);
	return ok;
}

/* An update also pairs the last nodes in the order in which they were made, so ours keep that too.
 */
bool gpf_graph_add_stores(struct gpf_graph *graph, const struct gpf_tracked_context *context,
			  const struct gpf_track_graph *tracked)
{
	struct gpf_graph_node *end = graph->nodes + graph->count;
	bool ok = context->marker.kernel || !graph->has_branches;

	for (struct gpf_graph_node *node = graph->nodes; ok && node < end; node++) {
		struct gpf_graph_node *first = node;

		if (!node->is_kernel || node->chained)
			continue;
		while (first->is_chained)
			first = first->before[0];
		ok = add_chain(graph, context, tracked, first);
	}
	for (struct gpf_graph_node *node = graph->nodes; ok && node < end; node++)
		ok = reroute_edges(graph, node);
	if (!ok)
		gpf_graph_remove_stores(graph);
	return ok;
}

bool gpf_graph_is_store(const struct gpf_graph *graph, const void *handle)
{
	for (size_t i = 0; handle && i < graph->count; i++) {
		if (graph->nodes[i].entry == handle || graph->nodes[i].exit == handle)
			return true;
	}
	return false;
}

void gpf_graph_remove_stores(struct gpf_graph *graph)
{
	struct gpf_graph_node *end = graph->nodes + graph->count;

	for (struct gpf_graph_node *node = graph->nodes; node < end; node++) {
		if (node->entry)
			gpf_track_cu.cuGraphDestroyNode(node->entry);
		if (node->exit)
			gpf_track_cu.cuGraphDestroyNode(node->exit);
		node->entry = node->exit = NULL;
	}
	for (struct gpf_graph_node *node = graph->nodes; node < end; node++) {
		if (node->is_rerouted && !restore_edges(graph, node) && !graph->is_damaged) {
			gpf_warn("a graph has lost dependencies, which the driver refused: "
				 "run without --track");
			graph->is_damaged = true;
		}
		node->is_rerouted = false;
	}
}

void gpf_graph_clear(struct gpf_graph *graph)
{
	for (size_t i = 0; i < graph->count; i++)
		free(graph->nodes[i].before);
	free(graph->nodes);
	free(graph->by_handle);
	free(graph->handles);
}
