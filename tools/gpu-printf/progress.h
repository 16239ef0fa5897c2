/* SPDX-License-Identifier: MIT */
/* A line on the terminal that says how far a long recording has come. */
#ifndef GPU_PRINTF_PROGRESS_H
#define GPU_PRINTF_PROGRESS_H

#include <stddef.h>

/* @fd is the capture. Nothing is shown unless stderr is a terminal. */
void progress_start(int fd);

int progress_add(size_t records);

void progress_end(void);

#endif
