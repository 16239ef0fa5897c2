/* SPDX-License-Identifier: MIT */
#ifndef START_ROCR_H
#define START_ROCR_H

#include <err.h>
#include <hsa/hsa.h>

#define CHECK(call) check_status(call, #call)

static inline void check_status(hsa_status_t status, const char *call)
{
	if (status != HSA_STATUS_SUCCESS)
		errx(1, "%s: status %#x", call, status);
}

static inline hsa_status_t keep_gpu(hsa_agent_t agent, void *gpu)
{
	hsa_device_type_t type;

	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type == HSA_DEVICE_TYPE_GPU)
		*(hsa_agent_t *)gpu = agent;
	return HSA_STATUS_SUCCESS;
}

/* Returns a GPU. */
static inline hsa_agent_t start_rocr(void)
{
	hsa_agent_t gpu = { 0 };

	CHECK(hsa_init());
	CHECK(hsa_iterate_agents(keep_gpu, &gpu));
	return gpu;
}

#endif
