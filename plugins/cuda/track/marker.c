// SPDX-License-Identifier: MIT
#include "marker.h"
#include "../gpus.h"
#include "util.h"

#define OVERLAP_ARCH 90

#define MARKER_PTX(target, wait)                                                   \
	".version 7.8\n.target " target "\n.address_size 64\n"                     \
	".visible .entry gpu_printf_mark(.param .u64 word, .param .u32 value) {\n" \
	".reg .u64 %word; .reg .u32 %value;\n"                                     \
	"ld.param.u64 %word, [word]; ld.param.u32 %value, [value];\n" wait         \
	"st.relaxed.sys.global.u32 [%word], %value; ret; }\n"

void gpf_marker_load(struct gpf_marker *marker)
{
	unsigned int arch = 0;
	bool can_overlap = !gpf_gpu_current_arch(&arch) && arch >= OVERLAP_ARCH;
	const char *ptx = can_overlap ? MARKER_PTX("sm_90", "griddepcontrol.wait;\n") :
					MARKER_PTX("sm_70", "");
	void *module, *kernel;

	if (!gpf_cu.cuModuleLoadData(&module, ptx) &&
	    !gpf_cu.cuModuleGetFunction(&kernel, module, "gpu_printf_mark"))
		*marker = (struct gpf_marker){ kernel, can_overlap };
}

bool gpf_marker_launch(struct gpf_marker *marker, void *stream, uint64_t address, uint32_t value)
{
	static const struct gpf_cu_launch_attribute overlap = {
		GPF_CU_PROGRAMMATIC_STREAM_SERIALIZATION, .value = { 1 }
	};
	const struct gpf_cu_launch_config config = { { 1, 1, 1 }, { 1, 1, 1 }, 0,
						     stream,	  &overlap,    1 };

	if (!gpf_load_acquire(&marker->can_overlap))
		return false;
	if (!gpf_track_cu.cuLaunchKernelEx(&config, marker->kernel, (void *[]){ &address, &value },
					   NULL))
		return true;
	gpf_store_release(&marker->can_overlap, false);
	return false;
}

bool gpf_marker_add_node(const struct gpf_marker *marker, void *graph, void *peer, uint64_t address,
			 uint32_t value, void **added)
{
	const struct gpf_cu_kernel_node kernel = { marker->kernel,
						   { 1, 1, 1 },
						   { 1, 1, 1 },
						   .arguments = (void *[]){ &address, &value } };
	int priority[16] __attribute__((aligned(8))) = {};
	void *node;

	if (gpf_track_cu.cuGraphAddKernelNode(&node, graph, NULL, 0, &kernel))
		return false;
	if (!gpf_track_cu.cuGraphKernelNodeGetAttribute(peer, GPF_CU_PRIORITY, priority) &&
	    priority[0])
		gpf_track_cu.cuGraphKernelNodeSetAttribute(node, GPF_CU_PRIORITY, priority);
	*added = node;
	return true;
}
