// SPDX-License-Identifier: MIT
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(int one, int item)
{
	printf("%v2hhd %v2hhx\n", (char2)(-one, 2), (uchar2)(255 * one, 1));
	printf("%v3hd then %d\n", (short3)(-one, 2, 3), 4 * one);
	printf("%v16hhd\n", (char16)(-5 * one));
	printf("%2v16hlu\n", (uint16)(one));
	printf("%.1v4hlf %v2le\n", (float4)(one, -2.5f, 0.25f, 1e3f), (double2)(one, 1e100));
	printf("%v3hg\n", (half3)(one, 65504.0h, 0x1p-24h));
}
