// SPDX-License-Identifier: MIT
/* The kernels of printer.c. One program holds them all, since a build is slow in the guest. */

kernel void count(uint first, uint lines, GPU_PRINTF_QUEUE)
{
	for (uint i = first; i < first + lines; i++)
		gpu_printf("line %u of %s: %#x\n", i, "one work-item, in a long row", i * 3);
}

kernel void hang(uint name, uint forever, GPU_PRINTF_QUEUE)
{
	gpu_printf("queue %c hangs now: %v2hlf\n", name, (float2)(1.5f, -2));
	for (volatile uint spinning = forever; spinning;)
		continue;
}
