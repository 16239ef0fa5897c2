/* SPDX-License-Identifier: MIT */
/* The part of CUDA's driver that only tracking calls. It is all there from CUDA 12.3 on. */
#ifndef GPF_CUDA_TRACK_DRIVER_H
#define GPF_CUDA_TRACK_DRIVER_H

#include "runtime/cuda/driver.h"

#define GPF_CU_ERROR_OUT_OF_MEMORY 2
#define GPF_CU_STREAM_LEGACY ((void *)1)
#define GPF_CU_STREAM_PER_THREAD ((void *)2)
#define GPF_CU_MEMHOSTREGISTER_PORTABLE 1
#define GPF_CU_PROGRAMMATIC_STREAM_SERIALIZATION 6
#define GPF_CU_PRIORITY 8
#define GPF_CU_DEVICE_UPDATABLE 13
#define GPF_CU_INSTANTIATE_DEVICE_LAUNCH 4
#define GPF_CU_WRITE_VALUE_32 2

enum gpf_cu_node_type {
	GPF_CU_NODE_KERNEL = 0,
	GPF_CU_NODE_GRAPH = 4,
	GPF_CU_NODE_MEM_ALLOC = 10,
	GPF_CU_NODE_MEM_FREE = 11,
	GPF_CU_NODE_BATCH_MEM_OP = 12, /* later types can run kernels, or are unknown to us */
};

struct gpf_cu_launch_attribute {
	int id;
	int padding;
	int value[16];
};

struct gpf_cu_launch_config {
	uint32_t grid[3], block[3], shared_bytes;
	void *stream;
	const struct gpf_cu_launch_attribute *attributes;
	unsigned int attribute_count;
};

struct gpf_cu_kernel_node {
	void *function;
	uint32_t grid[3], block[3], shared_bytes;
	void *arguments, *extra;
	/* Not in the first version, which always has a function. */
	void *kernel, *context;
};

struct gpf_cu_node {
	int type;
	int reserved[3];
	struct gpf_cu_kernel_node kernel;
};

struct gpf_cu_write_value {
	int operation;
	uint64_t address, value;
	unsigned int flags;
	uint64_t reserved[2];
};

struct gpf_cu_batch_node {
	void *context;
	unsigned int count;
	struct gpf_cu_write_value *operations;
	unsigned int flags;
};

struct gpf_cu_update_result {
	int result;
	void *nodes[2]; /* at fault */
};

/* As GPF_DRIVER_CALLS. An edge's data is 8 bytes, which are zero for a plain dependency. */
#define GPF_TRACK_CALLS(X)                                                                   \
	X(cuFuncGetName, "", const char **name, void *function)                              \
	X(cuGraphAddBatchMemOpNode, "", void **node, void *graph, void *const *dependencies, \
	  size_t count, const struct gpf_cu_batch_node *)                                    \
	X(cuGraphAddDependencies, "_v2", void *graph, void *const *from, void *const *to,    \
	  const uint64_t *data, size_t count)                                                \
	X(cuGraphAddKernelNode, "_v2", void **node, void *graph, void *const *dependencies,  \
	  size_t count, const struct gpf_cu_kernel_node *)                                   \
	X(cuGraphDestroyNode, "", void *node)                                                \
	X(cuGraphGetNodes, "", void *graph, void **nodes, size_t *count)                     \
	X(cuGraphKernelNodeGetAttribute, "", void *node, int attribute, int value[16])       \
	X(cuGraphKernelNodeGetParams, "_v2", void *node, struct gpf_cu_kernel_node *)        \
	X(cuGraphKernelNodeSetAttribute, "", void *node, int attribute, const int value[16]) \
	X(cuGraphNodeGetDependencies, "_v2", void *node, void **nodes, uint64_t *data,       \
	  size_t *count)                                                                     \
	X(cuGraphNodeGetType, "", void *node, int *type)                                     \
	X(cuGraphRemoveDependencies, "_v2", void *graph, void *const *from, void *const *to, \
	  const uint64_t *data, size_t count)                                                \
	X(cuKernelGetName, "", const char **name, void *kernel)                              \
	X(cuLaunchKernelEx, "", const struct gpf_cu_launch_config *, void *function,         \
	  void **arguments, void **extra)                                                    \
	X(cuStreamGetId, "", void *stream, uint64_t *id)                                     \
	X(cuStreamWriteValue32, "_v2", void *stream, uint64_t address, uint32_t value,       \
	  unsigned int flags)

struct gpf_track_driver {
	GPF_TRACK_CALLS(GPF_DRIVER_MEMBER)
};

/* Usable once gpf_track_is_on() has said so. */
extern struct gpf_track_driver gpf_track_cu;

/* Whether --track was given, and the driver has what it takes. If not, there is one note. */
bool gpf_track_is_on(void);

#endif
