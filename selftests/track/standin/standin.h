/* SPDX-License-Identifier: MIT */
/*
 * A stand-in for libcuda.so.1, with streams and graphs that behave as NVIDIA's cuda.h documents
 * them. It is compiled with that header. A thread runs each stream, and knows scenes.c's kernels by
 * name.
 */
#ifndef GPF_SELFTESTS_TRACK_STANDIN_H
#define GPF_SELFTESTS_TRACK_STANDIN_H

#include <cuda.h>
#include <stdbool.h>
#include <stdlib.h>

#define RESULT(pointer, value) (*(pointer) = (value), CUDA_SUCCESS)
#define UNUSED __attribute__((unused))
#define MAX_NODES 2048
#define MAX_DEPENDENCIES 8

/* A CUfunction or a CUkernel. */
struct CUfunc_st {
	char name[64];
	bool is_kernel;
};

/* What a stream or a graph does in one step. */
struct work {
	CUgraphNodeType type;
	CUDA_KERNEL_NODE_PARAMS kernel;
	unsigned int *word; /* the kernel's first argument, or what is stored to or waited for */
	unsigned int value;
	struct CUgraph_st *graph; /* its own */
};

struct CUgraphNode_st {
	struct CUgraph_st *graph;
	const struct CUgraphNode_st
		*source; /* in an executable graph, the node that it was made of */
	struct work work;
	struct CUgraphNode_st *before[MAX_DEPENDENCIES];
	CUgraphEdgeData edges[MAX_DEPENDENCIES];
	size_t before_count;
	bool is_done;
};

/* Also a CUgraphExec. */
struct CUgraph_st {
	struct CUgraphNode_st *nodes[MAX_NODES];
	size_t count;
};

/* The error that has ended the context, or 0. */
CUresult standin_error(void);
void standin_reset(void);

struct work standin_kernel(const CUDA_KERNEL_NODE_PARAMS *kernel);
bool standin_is_store(const struct work *work);
void standin_run(const struct work *work);
CUresult standin_enqueue(CUstream stream, struct work work);

CUgraphNode standin_add_node(CUgraph graph, struct work work, const CUgraphNode *before,
			     size_t count);
void standin_run_graph(CUgraph graph);

#endif
