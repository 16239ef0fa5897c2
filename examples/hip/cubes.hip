// SPDX-License-Identifier: MIT
/* An ordinary HIP program. Only its build says that it prints through gpu_printf. */
#include <hip/hip_runtime.h>
#include <stdio.h>

static __global__ void cubes(int first)
{
	int number = first + threadIdx.x;

	printf("%d cubed is %d\n", number, number * number * number);
}

int main(void)
{
	cubes<<<1, 4>>>(2);
	return hipDeviceSynchronize() != hipSuccess;
}
