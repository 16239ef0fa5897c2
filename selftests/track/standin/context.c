// SPDX-License-Identifier: MIT
/* One GPU with its primary context, and kernels' handles. */
#include <stdio.h>
#include <string.h>

#include "standin.h"

#define MAX_FUNCTIONS 16

static struct CUfunc_st functions[MAX_FUNCTIONS];
static size_t function_count;
static unsigned long long context_id = 1;

CUresult cuInit(UNUSED unsigned int flags)
{
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, UNUSED CUdevice device)
{
	return cuCtxGetCurrent(context);
}

CUresult cuDevicePrimaryCtxReset(UNUSED CUdevice device)
{
	standin_reset();
	__atomic_add_fetch(&context_id, 1, __ATOMIC_RELAXED);
	return cuModuleUnload(NULL);
}

CUresult cuCtxSetCurrent(UNUSED CUcontext context)
{
	return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
	return RESULT(context, (CUcontext)&context_id);
}

CUresult cuCtxGetId(UNUSED CUcontext context, unsigned long long *id)
{
	return RESULT(id, __atomic_load_n(&context_id, __ATOMIC_RELAXED));
}

CUresult cuStreamGetCtx_v2(UNUSED CUstream stream, CUcontext *context, CUgreenCtx *green)
{
	*green = NULL;
	return cuCtxGetCurrent(context);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
	return RESULT(device, 0);
}

CUresult cuDeviceGetCount(int *count)
{
	return RESULT(count, 1);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, UNUSED CUdevice device)
{
	return RESULT(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}

CUresult cuDeviceGetName(char *name, int size, UNUSED CUdevice device)
{
	return snprintf(name, size, "stand-in") < 0;
}

CUresult cuDeviceGetPCIBusId(char *address, int size, UNUSED CUdevice device)
{
	return snprintf(address, size, "0000:00:00.0") < 0;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
	return RESULT(text, error == CUDA_ERROR_ILLEGAL_ADDRESS ?
				    "an illegal memory access was encountered" :
				    "operation not supported");
}

CUresult cuMemAllocHost(void **memory, size_t size)
{
	return RESULT(memory, malloc(size));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *memory, UNUSED unsigned int flags)
{
	return RESULT(address, (CUdeviceptr)memory);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return RESULT(module, (CUmodule)image);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, UNUSED CUjit_option *jit_options,
			   UNUSED void **jit_values, UNUSED unsigned int jit_count,
			   UNUSED CUlibraryOption *options, UNUSED void **values,
			   UNUSED unsigned int count)
{
	return RESULT(library, (CUlibrary)image);
}

/* The handles are given out again, as a real driver's may be. */
CUresult cuModuleUnload(UNUSED CUmodule module)
{
	function_count = 0;
	return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, UNUSED CUmodule module, const char *name)
{
	static struct CUfunc_st marker = { "gpu_printf_mark", .is_kernel = false };

	/* Its module is never unloaded. */
	if (!strcmp(name, marker.name))
		return getenv("STANDIN_HAS_NO_COMPILER") ? CUDA_ERROR_NOT_FOUND :
							   RESULT(function, &marker);
	if (function_count == MAX_FUNCTIONS)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*function = &functions[function_count++];
	(*function)->is_kernel = false;
	return snprintf((*function)->name, sizeof((*function)->name), "%s", name) < 0;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, UNUSED CUlibrary library, const char *name)
{
	CUfunction function;
	CUresult result = cuModuleGetFunction(&function, NULL, name);

	if (result)
		return result;
	function->is_kernel = true;
	return RESULT(kernel, (CUkernel)function);
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
	return function->is_kernel ? CUDA_ERROR_INVALID_HANDLE : RESULT(name, function->name);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
	CUfunction function = (CUfunction)kernel;

	return function->is_kernel ? RESULT(name, function->name) : CUDA_ERROR_INVALID_HANDLE;
}
