// SPDX-License-Identifier: MIT
/* printf among the libraries and idioms that a macro could break. It knows nothing of us. */
#include <cub/block/block_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#define FMT_HEADER_ONLY
#include <fmt/printf.h>

#include "cuda/cuda.h"

namespace wrapper
{
template <class... types>
__host__ __device__ void printf(const char *format, types... values)
{
	::printf(format, values...);
}
} // namespace wrapper

static __host__ __device__ constexpr int checked(int value)
{
	return value < 0 ? printf("device: constexpr %d\n", value) : value;
}

static __global__ void reduce(int negative)
{
	typedef cub::BlockReduce<int, 64> block_reduce;
	__shared__ block_reduce::TempStorage storage;
	int sum = block_reduce(storage).Sum(threadIdx.x);

	static_assert(checked(3) == 3, "it is still a constant");
	if (threadIdx.x)
		return;
	wrapper::printf("device: cub %d\n", sum);
	checked(negative);
}

int main(void)
{
	thrust::counting_iterator<int> five(5);

	fmt::printf("host: fmt %d\n", 1);
	thrust::for_each(thrust::device, five, five + 1,
			 [] __device__(int value) { printf("device: thrust %d\n", value); });
	reduce<<<1, 64>>>(-1);
	MUST(cudaDeviceSynchronize());
	return 0;
}
