/* SPDX-License-Identifier: MIT */
/* What the stand-in's files share. The calls return 0 or a positive errno. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#include <linux/kfd_ioctl.h>
#include <pthread.h>

#include "standin.h"

#pragma GCC visibility push(hidden)

struct buffer {
	struct standin_buffer asked;
	uint64_t kfd_address; /* where KFD will map it */
	uint64_t offset;      /* for mmap() of the render node */
	uint64_t exported;    /* the inode of its dma-buf */
	bool is_user_memory;
	bool in_use;
};

/* Held during each ioctl, and by whoever else looks at buffers or events. */
extern pthread_mutex_t driver_lock;

/* The sparse file that stands for the render node, and holds all that the driver allocates. */
extern int render_file;

struct buffer *buffer_new(uint64_t size, void *user_memory);
struct buffer *buffer_import(int dma_buf);
struct buffer *buffer_of(uint32_t handle);
uint32_t buffer_handle(const struct buffer *buffer);
int buffer_export(struct buffer *buffer);
int buffer_free(struct buffer *buffer);

int kfd_ioctl(unsigned int number, void *argument);
int drm_ioctl(unsigned int number, void *argument);
int event_ioctl(unsigned int number, void *argument);
void event_set(uint32_t id);

int queue_create(struct kfd_ioctl_create_queue_args *request);
int queue_destroy(uint32_t id);

uint64_t clock_ticks(void);

#pragma GCC visibility pop

#endif
