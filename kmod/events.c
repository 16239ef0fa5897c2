// SPDX-License-Identifier: GPL-2.0
/*
 * The event stream. Each reader has a backlog of its own, with only what it may see, so one user's
 * events can neither push out another's nor be counted by them.
 */
#include <linux/cred.h>
#include <linux/ctype.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "account.h"
#include "events.h"

#define BACKLOG_EVENTS 1024

/* Room for every field at its longest, with each byte of the name escaped. */
#define LINE_SIZE 256
static_assert(LINE_SIZE <= GPU_PRINTF_EVENT_MAX);

struct gpu_printf_event {
	enum gpu_printf_event_type type;
	struct gpu_printf_query queue;
};

static const char *const event_names[] = {
	[GPU_PRINTF_EVENT_EXISTS] = "exists",	[GPU_PRINTF_EVENT_CREATED] = "created",
	[GPU_PRINTF_EVENT_CLOSED] = "closed",	[GPU_PRINTF_EVENT_ORPHANED] = "orphaned",
	[GPU_PRINTF_EVENT_EVICTED] = "evicted", [GPU_PRINTF_EVENT_REMOVED] = "removed",
};

static const char *const state_names[] = {
	[GPU_PRINTF_STATE_LIVE] = "live",	    [GPU_PRINTF_STATE_EXITED] = "exited",
	[GPU_PRINTF_STATE_KILLED] = "killed",	    [GPU_PRINTF_STATE_EXECED] = "execed",
	[GPU_PRINTF_STATE_ABANDONED] = "abandoned",
};

static LIST_HEAD(readers);

static bool is_yet_to_be_listed(const struct gpu_printf_reader *reader, u64 id)
{
	return id > reader->listed_id && id <= reader->last_existing_id;
}

static void push_event(struct gpu_printf_reader *reader, const struct gpu_printf_queue *queue,
		       enum gpu_printf_event_type type)
{
	struct gpu_printf_event *event = &reader->backlog[reader->head % BACKLOG_EVENTS];

	if (reader->head++ - reader->tail == BACKLOG_EVENTS) {
		reader->tail++;
		reader->overrun = true;
	}
	event->type = type;
	gpu_printf_queue_describe(queue, &reader->viewer, &event->queue);
	wake_up_interruptible_poll(reader->wait, EPOLLIN | EPOLLRDNORM);
}

void gpu_printf_events_post(const struct gpu_printf_queue *queue, enum gpu_printf_event_type type)
{
	struct gpu_printf_reader *reader;

	lockdep_assert_held(&gpu_printf_lock);
	list_for_each_entry(reader, &readers, node)
		if (!is_yet_to_be_listed(reader, queue->id) &&
		    gpu_printf_queue_visible(queue, &reader->viewer))
			push_event(reader, queue, type);
}

static int start_reading(struct gpu_printf_reader *reader, struct gpu_printf_event **backlog)
{
	int err = gpu_printf_slot_take(reader->account, GPU_PRINTF_SLOT_READER);

	if (err)
		return err;

	swap(reader->backlog, *backlog);
	reader->last_existing_id = gpu_printf_queue_last_id();
	list_add_tail(&reader->node, &readers);
	return 0;
}

/* Allocate outside the lock: a full cgroup may be waiting for an owner to finish dying. */
static int subscribe(struct gpu_printf_reader *reader)
{
	struct gpu_printf_event *backlog;
	int err;

	if (READ_ONCE(reader->backlog))
		return 0;

	backlog = kvmalloc_array(BACKLOG_EVENTS, sizeof(*backlog), GFP_KERNEL_ACCOUNT);
	if (!backlog)
		return -ENOMEM;

	mutex_lock(&gpu_printf_lock);
	err = reader->backlog ? 0 : start_reading(reader, &backlog);
	mutex_unlock(&gpu_printf_lock);

	kvfree(backlog);
	return err;
}

static struct gpu_printf_queue *next_to_list(struct gpu_printf_reader *reader)
{
	struct gpu_printf_queue *queue;

	if (reader->listed_id == reader->last_existing_id)
		return NULL;

	queue = gpu_printf_queue_next(reader->listed_id, &reader->viewer);
	if (queue && is_yet_to_be_listed(reader, queue->id))
		return queue;

	reader->listed_id = reader->last_existing_id;
	return NULL;
}

/* Returns 0, -EAGAIN if there is no event, or -EPIPE if some were missed. */
static int peek_event(struct gpu_printf_reader *reader, struct gpu_printf_event *event)
{
	struct gpu_printf_queue *queue = next_to_list(reader);

	if (queue) {
		event->type = GPU_PRINTF_EVENT_EXISTS;
		gpu_printf_queue_describe(queue, &reader->viewer, &event->queue);
		return 0;
	}

	if (reader->overrun)
		return -EPIPE;
	if (reader->head == reader->tail)
		return -EAGAIN;

	*event = reader->backlog[reader->tail % BACKLOG_EVENTS];
	return 0;
}

static __printf(3, 4) size_t append(char *line, size_t length, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	length += vscnprintf(line + length, LINE_SIZE - length, format, arguments);
	va_end(arguments);
	return length;
}

static size_t format_event(char *line, const struct gpu_printf_event *event)
{
	const struct gpu_printf_query *queue = &event->queue;
	u64 time_us = queue->time_ns / NSEC_PER_USEC;
	size_t length;

	length = append(line, 0, "%s id=%llu time=%llu.%06llu pid=%d uid=%u size=%llu",
			event_names[event->type], queue->id, time_us / USEC_PER_SEC,
			time_us % USEC_PER_SEC, queue->pid, queue->uid, queue->length);
	if (event->type != GPU_PRINTF_EVENT_CLOSED)
		length = append(line, length, " state=%s", state_names[queue->state]);
	if (queue->state == GPU_PRINTF_STATE_EXITED)
		length = append(line, length, " status=%d", queue->code);
	if (queue->state == GPU_PRINTF_STATE_KILLED)
		length = append(line, length, " signal=%d", queue->code);

	/* A name must not be able to forge a field or a line, or to drive a terminal. */
	length = append(line, length, " comm=");
	for (const char *name = queue->comm; *name; name++) {
		u8 byte = *name;

		if (isascii(byte) && isgraph(byte) && byte != '\\' && byte != '=')
			length = append(line, length, "%c", byte);
		else
			length = append(line, length, "\\x%02x", byte);
	}
	return append(line, length, "\n");
}

static ssize_t take_line(struct gpu_printf_reader *reader, char *line, size_t size)
{
	struct gpu_printf_event event;
	int err = peek_event(reader, &event);
	size_t length;

	if (err == -EPIPE)
		reader->overrun = false;
	if (err)
		return err;

	length = format_event(line, &event);
	if (length > size)
		return -EINVAL;

	if (event.type == GPU_PRINTF_EVENT_EXISTS)
		reader->listed_id = event.queue.id;
	else
		reader->tail++;
	return length;
}

ssize_t gpu_printf_reader_read(struct gpu_printf_reader *reader, char __user *buffer, size_t size,
			       bool block)
{
	ssize_t length = subscribe(reader);
	char line[LINE_SIZE];
	unsigned int head;

	if (length)
		return length;

	for (;;) {
		mutex_lock(&gpu_printf_lock);
		length = take_line(reader, line, size);
		head = reader->head;
		mutex_unlock(&gpu_printf_lock);

		if (length != -EAGAIN || !block)
			break;
		if (wait_event_interruptible(*reader->wait, READ_ONCE(reader->head) != head))
			return -ERESTARTSYS;
	}

	if (length > 0 && copy_to_user(buffer, line, length))
		return -EFAULT;
	return length;
}

__poll_t gpu_printf_reader_poll(struct gpu_printf_reader *reader)
{
	struct gpu_printf_event event;
	int err = subscribe(reader);

	if (!err) {
		mutex_lock(&gpu_printf_lock);
		err = peek_event(reader, &event);
		mutex_unlock(&gpu_printf_lock);
	}

	if (err == -EAGAIN)
		return 0;
	return EPOLLIN | EPOLLRDNORM | (err ? EPOLLERR : 0);
}

/* For open(): the file keeps the credentials alive. */
void gpu_printf_reader_init(struct gpu_printf_reader *reader, struct gpu_printf_account *account,
			    wait_queue_head_t *wait)
{
	reader->viewer = gpu_printf_current_viewer();
	reader->viewer.mm = NULL;
	get_pid_ns(reader->viewer.pid_ns);
	reader->account = account;
	reader->wait = wait;
}

void gpu_printf_reader_destroy(struct gpu_printf_reader *reader)
{
	if (reader->backlog) {
		mutex_lock(&gpu_printf_lock);
		list_del(&reader->node);
		mutex_unlock(&gpu_printf_lock);

		kvfree(reader->backlog);
		gpu_printf_slot_return(reader->account, GPU_PRINTF_SLOT_READER);
	}
	put_pid_ns(reader->viewer.pid_ns);
}
