// SPDX-License-Identifier: MIT
#include <err.h>
#include <string.h>

#include "standin.h"

#define for_each_node(graph, node)             \
	for (CUgraphNode *at = (graph)->nodes; \
	     at < (graph)->nodes + (graph)->count && ((node) = *at); at++)

CUresult cuGraphCreate(CUgraph *graph, UNUSED unsigned int flags)
{
	return RESULT(graph, calloc(1, sizeof(**graph)));
}

CUresult cuGraphDestroy(CUgraph graph)
{
	while (graph->count)
		free(graph->nodes[--graph->count]);
	free(graph);
	return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
	return cuGraphDestroy((CUgraph)executable);
}

static bool is_before(CUgraphNode first, CUgraphNode node)
{
	for (size_t i = 0; i < node->before_count; i++) {
		if (node->before[i] == first)
			return true;
	}
	return false;
}

static bool has_removed_an_edge;

/* STANDIN_REFUSES_EDGES says how many, from the first removal on. */
static bool refuses_an_edge(void)
{
	const char *limit = getenv("STANDIN_REFUSES_EDGES");
	static long refused;

	return limit && has_removed_an_edge && refused++ < strtol(limit, NULL, 10);
}

CUresult cuGraphAddDependencies(UNUSED CUgraph graph, const CUgraphNode *from,
				const CUgraphNode *to, const CUgraphEdgeData *edges, size_t count)
{
	if (refuses_an_edge())
		return CUDA_ERROR_OUT_OF_MEMORY;
	for (size_t i = 0; i < count; i++) {
		if (is_before(from[i], to[i]) || to[i]->before_count >= MAX_DEPENDENCIES)
			return CUDA_ERROR_INVALID_VALUE;
		to[i]->edges[to[i]->before_count] = edges ? edges[i] : (CUgraphEdgeData){};
		to[i]->before[to[i]->before_count++] = from[i];
	}
	return CUDA_SUCCESS;
}

static bool remove_edge(CUgraphNode from, CUgraphNode to)
{
	size_t count = to->before_count;

	to->before_count = 0;
	for (size_t i = 0; i < count; i++) {
		to->edges[to->before_count] = to->edges[i];
		to->before[to->before_count] = to->before[i];
		to->before_count += to->before[i] != from;
	}
	return to->before_count != count;
}

CUresult cuGraphRemoveDependencies(UNUSED CUgraph graph, const CUgraphNode *from,
				   const CUgraphNode *to, UNUSED const CUgraphEdgeData *edges,
				   size_t count)
{
	has_removed_an_edge = true;
	for (size_t i = 0; i < count; i++) {
		if (!remove_edge(from[i], to[i]))
			return CUDA_ERROR_INVALID_VALUE;
	}
	return CUDA_SUCCESS;
}

CUgraphNode standin_add_node(CUgraph graph, struct work work, const CUgraphNode *before,
			     size_t count)
{
	CUgraphNode node = calloc(1, sizeof(*node));

	if (!node || graph->count == MAX_NODES)
		abort();
	*node = (struct CUgraphNode_st){ graph, .work = work };
	for (size_t i = 0; i < count; i++)
		cuGraphAddDependencies(graph, &before[i], &node, NULL, 1);
	graph->nodes[graph->count++] = node;
	return node;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
			      size_t count, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
	return RESULT(node, standin_add_node(graph, standin_kernel(kernel), before, count));
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
			     size_t count)
{
	return RESULT(node,
		      standin_add_node(graph, (struct work){ .type = CU_GRAPH_NODE_TYPE_EMPTY },
				       before, count));
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
				  size_t count, const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch)
{
	const struct CUstreamMemOpWriteValueParams_st *store = &batch->paramArray->writeValue;
	struct work work = { CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
			     .word = (unsigned int *)store->address, .value = store->value };

	if (!batch->ctx || batch->count != 1 ||
	    store->operation != CU_STREAM_MEM_OP_WRITE_VALUE_32 || store->flags ||
	    getenv("STANDIN_CANNOT_STORE"))
		return CUDA_ERROR_NOT_SUPPORTED;
	return RESULT(node, standin_add_node(graph, work, before, count));
}

CUresult cuGraphDestroyNode(CUgraphNode gone)
{
	CUgraph graph = gone->graph;
	size_t count = 0;
	CUgraphNode node;

	for_each_node(graph, node)
	{
		remove_edge(gone, node);
		graph->nodes[count] = node;
		count += node != gone;
	}
	graph->count = count;
	free(gone);
	return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
	if (nodes)
		memcpy(nodes, graph->nodes,
		       (*count < graph->count ? *count : graph->count) * sizeof(CUgraphNode));
	return RESULT(count, graph->count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *before, CUgraphEdgeData *edges,
				    size_t *count)
{
	for (size_t i = 0; before && i < node->before_count && i < *count; i++) {
		before[i] = node->before[i];
		if (edges)
			edges[i] = node->edges[i];
	}
	return RESULT(count, node->before_count);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
	return RESULT(type, node->work.type);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel)
{
	return RESULT(kernel, node->work.kernel);
}

CUresult cuGraphKernelNodeGetAttribute(UNUSED CUgraphNode node, UNUSED CUkernelNodeAttrID attribute,
				       CUkernelNodeAttrValue *value)
{
	return RESULT(value, (CUkernelNodeAttrValue){});
}

CUresult cuGraphKernelNodeSetAttribute(UNUSED CUgraphNode node, UNUSED CUkernelNodeAttrID attribute,
				       UNUSED const CUkernelNodeAttrValue *value)
{
	return CUDA_SUCCESS;
}

static CUgraphNode find_copy(CUgraph graph, CUgraphNode source)
{
	CUgraphNode node;

	for_each_node(graph, node)
	{
		if (node->source == source)
			return node;
	}
	abort();
}

static CUgraph copy(CUgraph source)
{
	CUgraphNode node;
	CUgraph graph;

	cuGraphCreate(&graph, 0);
	for_each_node(source, node) standin_add_node(graph, node->work, NULL, 0)->source = node;
	for_each_node(graph, node)
	{
		node->before_count = node->source->before_count;
		for (size_t i = 0; i < node->before_count; i++)
			node->before[i] = find_copy(graph, node->source->before[i]);
	}
	return graph;
}

/* For a store beside an edge or in a branch, NVIDIA's driver takes streams that others also use. */
static bool takes_more_streams(CUgraph graph)
{
	bool has_join = false, has_batch = false;
	CUgraphNode node;

	for_each_node(graph, node)
	{
		has_join |= node->before_count > 1;
		has_batch |= node->work.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
		for (size_t i = 0; i < node->before_count; i++) {
			CUgraphNode before = node->before[i];

			if (standin_is_store(&before->work) && before->before_count &&
			    is_before(before->before[0], node))
				return true;
		}
	}
	return has_join && has_batch;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
				     UNUSED unsigned long long flags)
{
	if (takes_more_streams(graph))
		errx(EXIT_FAILURE, "the graph could wait behind another stream");
	return RESULT(executable, (CUgraphExec)copy(graph));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
					const CUDA_KERNEL_NODE_PARAMS *kernel)
{
	return RESULT(&find_copy((CUgraph)executable, node)->work, standin_kernel(kernel));
}

static size_t find_last_nodes(CUgraph graph, CUgraphNode *last)
{
	size_t count = 0;
	CUgraphNode node;

	for_each_node(graph, node) node->is_done = false;
	for_each_node(graph, node)
	{
		for (size_t i = 0; i < node->before_count; i++)
			node->before[i]->is_done = true;
	}
	for_each_node(graph, node)
	{
		if (!node->is_done)
			last[count++] = node;
	}
	return count;
}

/* Returns the node of the new graph that does not fit, or NULL. */
static CUgraphNode pair(CUgraphNode old, CUgraphNode new,
			bool updates) /* NOLINT(misc-no-recursion) */
{
	CUgraphNode fault = NULL;

	if (old->work.type != new->work.type || old->before_count != new->before_count)
		return new;
	if (updates)
		old->work = new->work;
	for (size_t i = 0; i < old->before_count && !fault; i++)
		fault = pair(old->before[i], new->before[i], updates);
	return fault;
}

/* Nodes are paired from the last ones, in their order, and through dependencies in theirs. */
CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *info)
{
	static CUgraphNode old[MAX_NODES], new[MAX_NODES];
	size_t count = find_last_nodes((CUgraph)executable, old);

	*info = (CUgraphExecUpdateResultInfo){
		.result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED
	};
	if (count != find_last_nodes(graph, new) || ((CUgraph)executable)->count != graph->count)
		return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
	for (size_t i = 0; i < 2 * count; i++) {
		info->errorNode = pair(old[i % count], new[i % count], i >= count);
		if (info->errorNode)
			return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
	}
	return RESULT(&info->result, CU_GRAPH_EXEC_UPDATE_SUCCESS);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
	return standin_enqueue(stream, (struct work){ CU_GRAPH_NODE_TYPE_GRAPH,
						      .graph = copy((CUgraph)executable) });
}

static bool is_ready(CUgraphNode node)
{
	for (size_t i = 0; i < node->before_count; i++) {
		if (!node->before[i]->is_done)
			return false;
	}
	return !node->is_done;
}

/* One node at a time, and a store only when nothing else can run, so that a missing edge shows. */
void standin_run_graph(CUgraph graph)
{
	for (;;) {
		CUgraphNode node, chosen = NULL;

		for_each_node(graph, node)
		{
			if (is_ready(node) && (!chosen || standin_is_store(&chosen->work)))
				chosen = node;
		}
		if (!chosen)
			return;
		standin_run(&chosen->work);
		chosen->is_done = true;
	}
}
