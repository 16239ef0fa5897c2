/* SPDX-License-Identifier: MIT */
#ifndef GPU_PRINTF_SILENT_H
#define GPU_PRINTF_SILENT_H

#include "kept.h"

/* Add the lines that say who in a launch is not among its @threads. */
void add_silent(struct text *text, struct kept *const *threads, size_t count);

#endif
