// SPDX-License-Identifier: MIT
/*
 * gpu_printf() on a host thread. It needs no GPU, so it shows that an installation works.
 *
 *	cc hello.c $(pkg-config --cflags --libs gpuprintf) -o hello
 *	./hello
 */
#include <gpu_printf/printf.h>

int main(void)
{
	for (int i = 1; i <= 3; i++)
		gpu_printf("1/%d = %.3f\n", i, 1.0 / i);
	return 0;
}
