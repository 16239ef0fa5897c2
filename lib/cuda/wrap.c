// SPDX-License-Identifier: MIT
/* What happens around a program's calls to CUDA, so that it needs no calls to us. */
#include <errno.h>

#include <gpu_printf/device.h>

#include "cuda/units.h"
#include "cuda/wrap.h"

#define CUDA_ERROR_NOT_READY 600

/* A failed flush has had its line on stderr, and is no error of CUDA's. */
static int flush_after(int result)
{
	int caller_errno = errno;

	if (result != CUDA_ERROR_NOT_READY)
		gpf_flush();
	errno = caller_errno;
	return result;
}

static int reset(int (*real_reset)(void))
{
	struct gpf_queue *queue = gpf_cuda_before_reset();
	int result = real_reset();

	if (queue && !result)
		gpf_queue_abandon(queue);
	return flush_after(result);
}

#define LAUNCH(call, arguments) (gpf_cuda_before_launch(), call arguments)
#define WAIT(call, arguments) flush_after(call arguments)
#define RESET(call, arguments) reset(call)

#define DEFINE(action, name, parameters, arguments)      \
	int __wrap_##name parameters                     \
	{                                                \
		return action(__real_##name, arguments); \
	}
#define WRAPPED(action, name, kind) DEFINE(action, name, kind)
#include "cuda/wrapped.def"
