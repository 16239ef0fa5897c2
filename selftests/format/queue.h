/* SPDX-License-Identifier: MIT */
#ifndef GPF_SELFTESTS_FORMAT_QUEUE_H
#define GPF_SELFTESTS_FORMAT_QUEUE_H

#include <gpu_printf/printf.h>
#include <gpu_printf/reader.h>

/* A queue that the test itself prints into and consumes. */
struct own_queue {
	struct gpf_queue *queue;
	struct gpf_writer *writer;
	struct gpf_reader *reader;
};

static inline int own_queue_open(struct own_queue *own, uint64_t ring_size)
{
	struct gpf_queue_options options = { sizeof(options), ring_size, .output = "none",
					     .full = GPF_FULL_WAIT };
	int err = gpf_queue_create(&options, &own->queue);

	if (err)
		return err;
	own->writer = gpf_queue_writer(own->queue);
	return gpf_reader_open(own->queue, GPF_READ_CONSUME, &own->reader);
}

/* Returns the number of records, or a negative errno. */
static inline ssize_t own_queue_drain(struct own_queue *own, struct gpf_sink *sink)
{
	ssize_t total = 0, records;

	while ((records = gpf_reader_drain(own->reader, sink)) > 0)
		total += records;
	return records ?: total;
}

static inline void own_queue_close(struct own_queue *own)
{
	gpf_reader_close(own->reader);
	gpf_queue_close(own->queue);
}

#endif
