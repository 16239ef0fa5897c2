/* SPDX-License-Identifier: MIT */
/* Working for one sink on several threads: each fills a part, and the parts are written in turn. */
#ifndef GPF_SINK_PART_H
#define GPF_SINK_PART_H

#include "sink/sink.h"

#define GPF_MAX_SINK_THREADS 12

/* The functions that can fail return a negative errno. */
struct gpf_part_ops {
	size_t size; /* of a part, which is empty when zeroed */
	/* Take rows from @first on. Returns how many: 0 only if the part must be written first. */
	ssize_t (*put)(void *part, const struct gpf_calls *calls, uint32_t first);
	/* Write and empty the part. One thread at a time, and @sink must hold nothing. */
	int (*write)(void *part, struct gpf_sink *sink);
	void (*clear)(void *part); /* free what it points to */
};

/* How many threads may fill parts for @sink. */
static inline unsigned int gpf_sink_threads(const struct gpf_sink *sink)
{
	return sink->ops->parts && !sink->selection ? sink->options.threads : 0;
}

#endif
