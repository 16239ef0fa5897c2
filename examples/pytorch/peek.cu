// SPDX-License-Identifier: MIT
#include <stdio.h>

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

static __global__ void print_values(const float *x)
{
	printf("x[%u] = %.2f\n", threadIdx.x, x[threadIdx.x]);
}

static void peek(const at::Tensor &x)
{
	print_values<<<1, x.numel(), 0, c10::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
}

TORCH_LIBRARY(example, library)
{
	library.def("peek", peek);
}
