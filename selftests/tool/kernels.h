/* SPDX-License-Identifier: MIT */
#ifndef GPF_SELFTESTS_KERNELS_H
#define GPF_SELFTESTS_KERNELS_H

/* NAME BLOCKS THREADS [LINES]. Returns how many arguments it took, or 0 if NAME is no kernel. */
int run_kernel(char **args);

#endif
