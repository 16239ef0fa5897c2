// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include <gpu_printf/error.h>

#include "cuda/driver.h"

#define CUDA_ERROR_OUT_OF_MEMORY 2
#define CUDA_ERROR_DEINITIALIZED 4
#define CUDA_ERROR_ECC_UNCORRECTABLE 214
#define CUDA_ERROR_ILLEGAL_ADDRESS 700
#define CUDA_ERROR_NOT_PERMITTED 800

struct gpf_cuda_driver gpf_cu;
static const char *missing;

/* Linking with it would keep a program from starting on a machine without a GPU. */
static void load_driver(void)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW);

	if (!library) {
		missing = "libcuda.so.1";
		return;
	}
#define LOAD(name, suffix, ...)                            \
	if (!(gpf_cu.name = dlsym(library, #name suffix))) \
		missing = #name;
	GPF_DRIVER_CALLS(LOAD)
}

bool gpf_cuda_current(struct gpf_cuda_context *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_driver);
	return !missing && !gpf_cu.cuCtxGetCurrent(&context->handle) && context->handle &&
	       !gpf_cu.cuCtxGetId(context->handle, &context->id);
}

int gpf_cuda_make_current(struct gpf_cuda_context *context)
{
	int result;

	if (gpf_cuda_current(context))
		return 0;
	result = cudaFree(NULL);
	if (result)
		return gpf_fail(-ENODEV, "CUDA has no device: %s", cudaGetErrorString(result));
	if (gpf_cuda_current(context))
		return 0;
	return gpf_fail(-ENOSYS, "the NVIDIA driver has no %s (one for CUDA 12 or later has)",
			missing ?: "context");
}

int gpf_cuda_check(int result, const char *what)
{
	const char *reason = NULL;

	if (!result)
		return 0;
	gpf_cu.cuGetErrorString(result, &reason);
	return gpf_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? -ENOMEM : -EIO, "CUDA cannot %s: %s",
			what, reason ?: "unknown error");
}

int gpf_cuda_set_capture_mode(int mode)
{
	gpf_cu.cuThreadExchangeStreamCaptureMode(&mode);
	return mode;
}

bool gpf_cuda_is_fatal(int result)
{
	return result == CUDA_ERROR_DEINITIALIZED || result == CUDA_ERROR_ECC_UNCORRECTABLE ||
	       (result >= CUDA_ERROR_ILLEGAL_ADDRESS && result < CUDA_ERROR_NOT_PERMITTED);
}
