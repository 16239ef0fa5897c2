// SPDX-License-Identifier: MIT
kernel void k(int one, int item)
{
	printf("%d %hhd %lld %zu %p %p\n", -one, -5 * one, -1LL << 40, sizeof(one), (void *)0x1230,
	       (void *)0);
	printf("[%*d] [%-*.*f] [%*d] [%.*d]\n", 4 * one, 42, 6, 2, 0.5f * one, -4 * one, 42, -one,
	       42);
	printf("%F %A %Lg\n", 1.5 * one, 1.5 * one, 1.5L * one);
	printf("a:b, \\n \\72 100%%\n");
	printf("twice %d\n", one);
	printf("twice %d\n", 2 * one);
	printf("surplus %d\n", one, 2, 3);
	printf("");
	printf(one ? "made at run time: %d %.1f\n" : "other", one, 0.5 * one);
	printf("no newline");
}
