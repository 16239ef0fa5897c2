/* SPDX-License-Identifier: MIT */
/* Finding the queues of a process in its core dump. */
#ifndef GPU_PRINTF_CORE_H
#define GPU_PRINTF_CORE_H

#include <gpu_printf/queue.h>

/*
 * Hand over each queue to @take. One that cannot be had gets a complaint, and does not keep the
 * others back. Returns 0 if there were some and all could be had, and else a negative errno.
 */
int core_each_queue(int fd, const char *name, int (*take)(struct gpf_queue *queue, void *data),
		    void *data);

#endif
