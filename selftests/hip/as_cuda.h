/* SPDX-License-Identifier: MIT */
/* Included first, this makes HIP programs of the GPU tests that are written in CUDA's names. */
#ifndef GPF_SELFTESTS_AS_CUDA_H
#define GPF_SELFTESTS_AS_CUDA_H

#include <hip/hip_runtime.h>

#include <gpu_printf/hip.h>

#define gpf_cuda_queue_create gpf_hip_queue_create

#define cudaDeviceReset hipDeviceReset
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaError_t hipError_t
#define cudaFree hipFree
#define cudaGetErrorString hipGetErrorString
#define cudaGetLastError hipGetLastError
#define cudaMalloc hipMalloc
#define cudaMemcpy hipMemcpy
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyFromSymbol hipMemcpyFromSymbol
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaMemcpyToSymbol hipMemcpyToSymbol
#define cudaStream_t hipStream_t
#define cudaStreamCreate hipStreamCreate
#define cudaSuccess hipSuccess
#define __activemask() ((unsigned int)__ballot(1))
#define __nanosleep(ns) __builtin_amdgcn_s_sleep(32)

#ifdef __CLANG_RDC__
#define __CUDACC_RDC__
#endif

#endif
