// SPDX-License-Identifier: MIT
/* A kernel that is only compiled, without HIP's headers, for its machine code to be read. */
#include <gpu_printf/printf.h>

extern "C" __attribute__((global)) void kernel(int *values, const char *name)
{
	values[0] = gpu_printf("%s %d %.2f\n", name, values[1], values[2] / 4.0);
	if (values[3])
		printf("%u\n", __builtin_amdgcn_workitem_id_x());
}
