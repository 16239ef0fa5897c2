/* SPDX-License-Identifier: MIT */
#ifndef GPF_SELFTESTS_CUDA_H
#define GPF_SELFTESTS_CUDA_H

#include <err.h>
#include <stdlib.h>

#define MUST(call)                                                                            \
	do {                                                                                  \
		cudaError_t must_result = (call);                                             \
                                                                                              \
		if (must_result != cudaSuccess)                                               \
			errx(EXIT_FAILURE, "%s: %s", #call, cudaGetErrorString(must_result)); \
	} while (0)

#endif
