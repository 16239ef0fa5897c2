// SPDX-License-Identifier: MIT
kernel void k(int one, int item)
{
	const char *null = one ? nullptr : "other";

	for (int i = 0; i < 11 * one; i++)
		printf("[%s] %d\n", &"0123456789"[i], i);
	printf("[%12s] [%.2s] [%s] %d\n", "seven 7", "longer than one slot", "eight 88", one);
	printf("%s %d\n", null, 7 * one);
	printf("%s %d %s\n", "text", one, null);
}
