// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "amdgpu/rocr.h"
#include "util.h"

#define ROCR_LIBRARY "libhsa-runtime64.so.1"
#define ROCR_SYMBOL(name) { #name, (void **)&gpf_rocr.name },

struct gpf_rocr_calls gpf_rocr;

static int find_symbols(void)
{
	static const struct {
		const char *name;
		void **function;
	} symbols[] = { ROCR_FUNCTIONS(ROCR_SYMBOL) };
	void *library = dlopen(ROCR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);

	if (!library)
		return gpf_fail(-ENODEV, "this process has not loaded " ROCR_LIBRARY);
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		*symbols[i].function = dlsym(library, symbols[i].name);
		if (!*symbols[i].function)
			return gpf_fail(-ENODEV, ROCR_LIBRARY " has no %s", symbols[i].name);
	}
	return 0;
}

int gpf_rocr_find(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int status = -ENODEV;
	int err;

	pthread_mutex_lock(&lock);
	if (status)
		status = find_symbols();
	err = status;
	pthread_mutex_unlock(&lock);
	return err;
}

bool gpf_rocr_is_of_type(hsa_agent_t agent, hsa_device_type_t wanted)
{
	hsa_device_type_t type;

	return !gpf_rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) && type == wanted;
}

int gpf_rocr_check(const char *call, hsa_status_t status)
{
	const char *text = "unknown status";

	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return 0;
	gpf_rocr.hsa_status_string(status, &text);
	return gpf_fail(status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? -ENOMEM : -EIO, "%s: %s",
			call, text);
}
