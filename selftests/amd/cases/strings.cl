// SPDX-License-Identifier: MIT
// Clang stores no terminator where a length is a multiple of 4, and moves the rest up.
kernel void k(int one, int item)
{
	printf("[%s] %d\n", "", one);
	printf("[%6s] [%-6s] [%.2s] %d\n", "abc", "abcde", "abcdef", one);
	printf("%d %s\n", one, "last");
	printf("%s %d\n", "name", -one);
	printf("%s %d\n", "name", 7 * one);
	printf("%s %d\n", "abcde", one - 1);
	printf("%s %f\n", "name", 1.0 * one);
	printf("%s %d %g\n", "name", 101 * one, 0.1 * one);
	printf("%s %s %s %ld\n", "eight ch", "xyz", "four", 5L * one);
	printf("%s %v3hld\n", "name", (int3)(one));
	printf("%s\n", "%d and %s");
}
