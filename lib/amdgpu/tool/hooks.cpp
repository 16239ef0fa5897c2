// SPDX-License-Identifier: MIT
/* The library that `gpu-printf run` names in HSA_TOOLS_LIB. ROCr's table of calls is C++. */
#include <hsa/hsa_api_trace.h>

extern "C" {
#include "amdgpu/rocr.h"
#include "amdgpu/tool/kernels.h"
#include "amdgpu/tool/printer.h"
#include "amdgpu/tool/relays.h"

bool OnLoad(HsaApiTable *table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);
}

static decltype(hsa_queue_create) *real_queue_create;
static decltype(hsa_queue_destroy) *real_queue_destroy;
static decltype(hsa_executable_freeze) *real_executable_freeze;
static decltype(hsa_executable_destroy) *real_executable_destroy;
static const AmdExtTable *extensions;

static bool intercept(hsa_agent_t agent, hsa_queue_t *queue)
{
	gpf_printer *printer;

	return !gpf_printer_new(agent, queue, &printer) &&
	       !gpf_rocr_check("cannot intercept an HSA queue",
			       extensions->hsa_amd_queue_intercept_register_fn(
				       queue, gpf_printer_submit, printer));
}

static hsa_status_t queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
				 void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
				 uint32_t private_size, uint32_t group_size, hsa_queue_t **queue)
{
	/* ROCr shares one cooperative queue among all who ask, so it cannot be wrapped. */
	if (type == HSA_QUEUE_TYPE_COOPERATIVE ||
	    !gpf_rocr_is_of_type(agent, HSA_DEVICE_TYPE_GPU) ||
	    extensions->hsa_amd_queue_intercept_create_fn(agent, size, type, callback, data,
							  private_size, group_size, queue))
		return real_queue_create(agent, size, type, callback, data, private_size,
					 group_size, queue);

	if (!intercept(agent, *queue))
		gpf_relays_tell_of_failure();
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t queue_destroy(hsa_queue_t *queue)
{
	gpf_printer *printer = gpf_printer_take(queue);
	hsa_status_t status = real_queue_destroy(queue);

	gpf_printer_free(printer);
	return status;
}

static hsa_status_t executable_freeze(hsa_executable_t executable, const char *options)
{
	hsa_status_t status = real_executable_freeze(executable, options);

	if (status == HSA_STATUS_SUCCESS)
		gpf_kernels_add(executable);
	return status;
}

static hsa_status_t executable_destroy(hsa_executable_t executable)
{
	gpf_kernels_remove(executable);
	return real_executable_destroy(executable);
}

/* Registered first, so the lines come before the event that tells of the fault. */
static hsa_status_t on_event(const hsa_amd_event_t *event, void *)
{
	if (gpf_rocr_is_fatal(event))
		gpf_printers_fail(event->memory_fault.agent);
	return HSA_STATUS_ERROR;
}

template <class function>
static void hook(function *&entry, function *&real, function *ours)
{
	real = entry;
	entry = ours;
}

bool OnLoad(HsaApiTable *table, uint64_t, uint64_t, const char *const *)
{
	CoreApiTable *core = table->core_;

	if (gpf_rocr_find()) {
		gpf_relays_tell_of_failure();
		return false;
	}
	extensions = table->amd_ext_;
	extensions->hsa_amd_register_system_event_handler_fn(on_event, nullptr);
	hook(core->hsa_queue_create_fn, real_queue_create, queue_create);
	hook(core->hsa_queue_destroy_fn, real_queue_destroy, queue_destroy);
	hook(core->hsa_executable_freeze_fn, real_executable_freeze, executable_freeze);
	hook(core->hsa_executable_destroy_fn, real_executable_destroy, executable_destroy);
	return true;
}

void OnUnload(void)
{
	gpf_printers_clear();
	gpf_relays_clear();
	gpf_kernels_clear();
}
