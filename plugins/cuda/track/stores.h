/* SPDX-License-Identifier: MIT */
/*
 * Nodes that store which of a graph's kernels is running. They are in the program's graph only
 * during the call that makes or updates an executable graph from it.
 */
#ifndef GPF_CUDA_TRACK_STORES_H
#define GPF_CUDA_TRACK_STORES_H

#include "context.h"

struct gpf_graph_node {
	void *handle;
	uint32_t index; /* among the kernels, for a kernel */
	bool is_kernel;
	struct gpf_cu_kernel_node kernel;
	struct gpf_graph_node **before; /* its dependencies, in their order */
	size_t before_count, after_count;
	struct gpf_graph_node *chained; /* a kernel that alone follows it, and follows it alone */
	bool is_chained;		/* to the one before it */
	bool is_rerouted;		/* its dependencies may lead through our nodes */
	void *entry, *exit;		/* our nodes before and after it, or NULL */
};

struct gpf_graph {
	void *handle;
	struct gpf_graph_node *nodes; /* as the driver lists them */
	struct gpf_graph_node **by_handle;
	void **handles; /* scratch for all of them, kept so that undoing needs no memory */
	size_t count;
	uint32_t kernel_count;
	bool has_branches;
	bool is_damaged; /* the driver refused to give it its own edges back */
};

/* Returns false if it has no kernel that can be seen, or nodes cannot be added and taken out again.
 */
bool gpf_graph_read(struct gpf_graph *graph, void *handle);

/* Returns false if that failed, and has then removed them again. */
bool gpf_graph_add_stores(struct gpf_graph *graph, const struct gpf_tracked_context *context,
			  const struct gpf_track_graph *tracked);

bool gpf_graph_is_store(const struct gpf_graph *graph, const void *node);
void gpf_graph_remove_stores(struct gpf_graph *graph);

struct gpf_graph_node *gpf_graph_find(const struct gpf_graph *graph, void *node);
void gpf_graph_clear(struct gpf_graph *graph);

#endif
