/* SPDX-License-Identifier: MIT */
/* A capture in memory, for records that must wait. */
#ifndef GPU_PRINTF_SPOOL_H
#define GPU_PRINTF_SPOOL_H

#include <gpu_printf/capture.h>

/* Zeroed is closed. Its notes are delivered when it is read, and not before. */
struct spool {
	struct gpf_sink *sink;
	int fd;
};

int spool_open(struct spool *spool);

/* Close it, and return its descriptor, at the start; or a negative errno. */
int spool_take(struct spool *spool);

/* Close it, and put its records into @sink. */
int spool_empty(struct spool *spool, struct gpf_sink *sink);

void spool_discard(struct spool *spool);

#endif
