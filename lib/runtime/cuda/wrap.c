// SPDX-License-Identifier: MIT
/* What happens around a rebuilt program's calls to CUDA, so that it needs no calls to us. */
#include <stdlib.h>

#include <gpu_printf/cuda.h>

#include "runtime/cuda/callback.h"
#include "runtime/cuda/device.h"
#include "runtime/cuda/wrap.h"
#include "runtime/runtime.h"

#define CU_FUNC_ATTRIBUTE_PTX_VERSION 5
#define CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES 701
#define OLDEST_ARCH 70 /* before it, the drop-in leaves printf alone */

/* The program's own last error stays as it was. */
static uint64_t locate(const struct gpf_unit *source)
{
	bool had_error = cudaPeekAtLastError();
	void *address;

	if (!cudaGetSymbolAddress(&address, source->writer_symbol))
		return (uintptr_t)address;
	if (!had_error)
		cudaGetLastError();
	return 0;
}

static int describe(const struct gpf_unit *source, uint64_t variable, struct gpf_device *device)
{
	void *clock_kernel = NULL;
	int arch = 0;

	if (variable)
		__real_cudaGetFuncBySymbol(&clock_kernel, (void *)source->clock_kernel);
	if (clock_kernel)
		gpf_cu.cuFuncGetAttribute(&arch, CU_FUNC_ATTRIBUTE_PTX_VERSION, clock_kernel);
	if (arch > 0 && arch < OLDEST_ARCH)
		return gpf_fail(-ENOTSUP,
				"the program was built for compute_%d, and not %d or later", arch,
				OLDEST_ARCH);
	return gpf_cuda_describe(clock_kernel, device);
}

static int store_writer(uint64_t variable, uint64_t writer)
{
	return gpf_cuda_copy(variable, &writer, sizeof(writer));
}

static struct gpf_runtime cuda = { locate, describe, store_writer,
				   .mutex = PTHREAD_MUTEX_INITIALIZER };

void gpf_unit_add(struct gpf_unit *source)
{
	gpf_runtime_add_source(&cuda, source);
}

/* Create a context if there is none, as the program's first launch would. */
static int make_current(struct gpf_cuda_context *context)
{
	int result;

	if (!gpf_cuda_current(context))
		return 0;
	result = cudaFree(NULL);
	return result ? gpf_fail(-ENODEV, "CUDA has no device: %s", cudaGetErrorString(result)) :
			gpf_cuda_current(context);
}

static void before_launch(void)
{
	struct gpf_cuda_context context;
	int mode, err = make_current(&context);
	static bool reported;

	if (!err && !gpf_runtime_is_bound(&cuda, context.id) && gpf_cuda_enter(&context, &mode)) {
		err = gpf_runtime_bind(&cuda, context.id);
		gpf_cuda_leave(mode);
	}
	/* With no device, the launch itself returns the error. */
	if (err && err != -ENODEV && !__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
		gpf_warn("%s; CUDA's own printf takes the lines instead", gpf_last_error());
}

static void prepare_if_in_use(void)
{
	struct gpf_cuda_context context;

	if (!gpf_cuda_current(&context))
		before_launch();
}

static int after_launch(int result)
{
	static bool reported;

	if (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES &&
	    !__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
		gpf_warn(
			"a kernel has too many registers for its block; if it prints, some are gpu_printf's (give it __launch_bounds__, or use `gpu-printf run` with no rebuild)");
	return gpf_cuda_after_launch(result);
}

static int reset(int (*real_reset)(void))
{
	struct gpf_cuda_context context;

	return gpf_cuda_current(&context) ? gpf_runtime_after_wait(real_reset()) :
					    gpf_runtime_reset(&cuda, context.id, real_reset);
}

int gpf_cuda_queue_create(const struct gpf_queue_options *options, struct gpf_queue **queue)
{
	struct gpf_cuda_context context;
	const struct gpf_unit *source;
	struct gpf_device device;
	int mode, err = make_current(&context);
	uint64_t variable = 0;

	if (err)
		return err;
	if (!gpf_cuda_enter(&context, &mode))
		return gpf_fail(-ENODEV, "the CUDA context has been destroyed");
	source = gpf_runtime_find_source(&cuda, &variable);
	err = describe(source, variable, &device) ?:
						    gpf_runtime_queue_create(options, &device, queue);
	gpf_cuda_leave(mode);
	return err;
}

/* Replaces the parameters "function" and "data" for the call. */
#define AFTER_FLUSH(call, takes_status)                                                    \
	({                                                                                 \
		struct gpf_cuda_callback callback = { function, data };                    \
		bool is_wrapped = gpf_cuda_callback_wrap(&callback, stream, takes_status); \
		int result;                                                                \
                                                                                           \
		function = callback.function;                                              \
		data = callback.data;                                                      \
		result = call;                                                             \
		if (result && is_wrapped)                                                  \
			free(data);                                                        \
		result;                                                                    \
	})

#define PREPARE(call, arguments) (before_launch(), call arguments)
#define PREPARE_IF_IN_USE(call, arguments) (prepare_if_in_use(), call arguments)
#define LAUNCH(call, arguments) after_launch(PREPARE(call, arguments))
#define CALL_LATER(call, arguments) AFTER_FLUSH(call arguments, false)
#define CALL_LATER_WITH_STATUS(call, arguments) AFTER_FLUSH(call arguments, true)
#define WAIT(call, arguments) gpf_runtime_after_wait(call arguments)
#define RESET(call, arguments) reset(call)

#define DEFINE(action, name, parameters, arguments)      \
	int __wrap_##name parameters                     \
	{                                                \
		return action(__real_##name, arguments); \
	}
#define WRAPPED(action, name, kind) DEFINE(action, name, kind)
#include "runtime/cuda/wrapped.def"
