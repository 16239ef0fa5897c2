/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_EVENTS_H
#define GPU_PRINTF_EVENTS_H

#include <linux/poll.h>

#include "queue.h"

enum gpu_printf_event_type {
	GPU_PRINTF_EVENT_EXISTS,
	GPU_PRINTF_EVENT_CREATED,
	GPU_PRINTF_EVENT_CLOSED,
	GPU_PRINTF_EVENT_ORPHANED,
	GPU_PRINTF_EVENT_EVICTED,
	GPU_PRINTF_EVENT_REMOVED,
};

/* A descriptor's place in the events. It costs nothing until its first read() or poll(). */
struct gpu_printf_reader {
	struct gpu_printf_viewer viewer; /* whoever opened it */
	struct gpu_printf_account *account;
	wait_queue_head_t *wait;

	/* Under gpu_printf_lock. */
	struct list_head node;
	u64 listed_id; /* the queues above this one, and up to the next, are yet to be listed */
	u64 last_existing_id;
	struct gpu_printf_event *backlog;
	unsigned int head, tail;
	bool overrun;
};

void gpu_printf_events_post(const struct gpu_printf_queue *queue, enum gpu_printf_event_type type);

void gpu_printf_reader_init(struct gpu_printf_reader *reader, struct gpu_printf_account *account,
			    wait_queue_head_t *wait);
void gpu_printf_reader_destroy(struct gpu_printf_reader *reader);
ssize_t gpu_printf_reader_read(struct gpu_printf_reader *reader, char __user *buffer, size_t size,
			       bool block);
__poll_t gpu_printf_reader_poll(struct gpu_printf_reader *reader);

#endif
