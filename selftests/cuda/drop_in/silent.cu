// SPDX-License-Identifier: MIT
/* silent [launch]: a program that never prints. It says whether the first GPU has a context. */
#include <cuda.h>
#include <dlfcn.h>

#include "cuda/cuda.h"

static __global__ void nothing(void)
{
}

int main(int argc, char **)
{
	decltype(cuDevicePrimaryCtxGetState) *get_state;
	unsigned int flags;
	int count, active;

	MUST(cudaGetDeviceCount(&count));
	if (argc > 1) {
		/* The program's own error must survive the setting up of a queue. */
		cudaSetDevice(count);
		nothing<<<1, 1>>>();
		if (cudaGetLastError() != cudaErrorInvalidDevice)
			errx(EXIT_FAILURE, "the last error was lost");
		MUST(cudaDeviceSynchronize());
	}

	*(void **)&get_state =
		dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxGetState");
	if (!get_state || get_state(0, &flags, &active))
		errx(EXIT_FAILURE, "cannot ask for the context");
	puts(active ? "context" : "no context");
	return 0;
}
