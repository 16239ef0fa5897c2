/* SPDX-License-Identifier: MIT */
#ifndef GPF_BENCH_GPU_H
#define GPF_BENCH_GPU_H

#include <stdio.h>

#include "bench.h"
#include "cuda/cuda.h"

#define LOSSLESS_FIFO (2000ul << 20)

static inline void start_gpu(void)
{
	MUST(cudaFree(NULL));
#ifndef GPU_PRINTF_DROP_IN_H
	MUST(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, LOSSLESS_FIFO));
#endif
}

#endif
