/* SPDX-License-Identifier: MIT */
/* For kernels that are written once, and run on a GPU or on the stand-in for one. */
#ifndef GPF_SELFTESTS_PORTABLE_H
#define GPF_SELFTESTS_PORTABLE_H

#if defined(__CUDACC__) || defined(__HIP__)
#define ANYWHERE static inline __host__ __device__
#define ON_DEVICE static inline __device__
#define this_block() blockIdx.x
#define this_thread() threadIdx.x
#define block_barrier() __syncthreads()
#define atomic_add(word, value) atomicAdd(word, value)
#else
#define ANYWHERE static inline
#define ON_DEVICE static inline
#define this_block() wave_block()
#define this_thread() wave_thread()
#define block_barrier() wave_barrier()
#define atomic_add(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#endif

#endif
