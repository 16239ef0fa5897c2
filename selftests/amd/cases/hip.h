/* SPDX-License-Identifier: MIT */
/* All that the test kernels need of HIP's headers. */
#define kernel extern "C" __attribute__((global))

extern "C" __attribute__((device)) int printf(const char *format, ...);

struct dim3 {
	unsigned int x, y, z;
};

extern "C" int hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
			       unsigned long shared, void *stream);
