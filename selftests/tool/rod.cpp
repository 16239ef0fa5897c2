// SPDX-License-Identifier: MIT
/* The tutorial's program, on the stand-in for waves: as much of CUDA as it uses. */
#include <stdio.h>
#include <unistd.h>

#include "wave/wave.h"

struct index {
	uint32_t x;
};

enum cudaError_t {
	cudaSuccess
};

#define __device__
#define __global__
#define blockIdx ((struct index){ wave_block() })
#define threadIdx ((struct index){ wave_thread() })
#define __syncthreads() wave_barrier()
#define __threadfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __nanosleep(ns) usleep((ns) / 1000 + 200) /* or the waiters would starve the rest */
#define atomicAdd(word, value) __atomic_fetch_add(word, value, __ATOMIC_ACQ_REL)
#define cudaDeviceSynchronize() cudaSuccess
#define cudaGetErrorString(error) "no error"
#define printf(...) gpu_printf(__VA_ARGS__)

static cudaError_t cudaLaunchCooperativeKernel(void *kernel, uint32_t blocks, uint32_t threads,
					       void **)
{
	struct wave_launch launch = {};

	launch.kernel = [](void *function) { ((void (*)())function)(); };
	launch.data = kernel;
	launch.blocks = launch.resident = blocks;
	launch.threads = threads;
	launch.lanes = 32;
	wave_run(&launch);
	return cudaSuccess;
}

/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include <examples/tutorial/rod.cu>
