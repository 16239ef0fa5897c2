/* SPDX-License-Identifier: MIT */
/* How decoders, ours and AMD's, hand calls to a sink. */
#ifndef GPF_SINK_H
#define GPF_SINK_H

#include <gpu_printf/sink.h>

#include "format/format.h"
#include "sink/site.h"

/* Calls of one site: a frame's lanes, or any other run of records that share their place. */
struct gpf_calls {
	struct gpf_site *site;
	struct gpf_rows rows;
	const struct gpf_origin *origin;
	uint32_t flags; /* GPF_RECORD_* */
	bool cut;	/* the writer had to shorten a string */
	uint64_t time_ns;
	/* With GPF_RECORD_THREAD, row n is thread @first_thread + the number of the nth set bit. */
	uint64_t lanes;
	uint32_t first_thread;
	uint32_t launch;
	uint32_t block[3];
	uint32_t shape[3];
};

/* @part becomes @count rows of @calls, from @first on. @columns has room for GPF_MAX_ARGS. */
void gpf_calls_slice(struct gpf_calls *part, struct gpf_column *columns,
		     const struct gpf_calls *calls, uint32_t first, uint32_t count);

/* The mask of the first 1 to 64 lanes. */
static inline uint64_t gpf_low_lanes(uint32_t count)
{
	return UINT64_MAX >> (-count & 63);
}

/* Find the x, y and z of the thread with this @index in its block. */
static inline void gpf_place_thread(uint32_t *thread, const uint32_t *shape, uint32_t index)
{
	for (int axis = 0; axis < 3; axis++) {
		uint32_t extent = axis < 2 ? shape[axis] : 0;

		thread[axis] = extent ? index % extent : index;
		index = extent ? index / extent : 0;
	}
}

struct gpf_sink_ops {
	int (*put)(struct gpf_sink *sink, const struct gpf_calls *calls);
	int (*flush)(struct gpf_sink *sink); /* NULL if it never holds anything back */
	void (*free)(struct gpf_sink *sink);
	/* Optional: save a note, whose text does not name the queue yet. */
	int (*note)(struct gpf_sink *sink, const struct gpf_note *note);
	const struct gpf_part_ops *parts; /* optional */
};

struct gpf_sink {
	const struct gpf_sink_ops *ops;
	struct gpf_sink_options options;
	struct gpf_selection *selection; /* NULL takes everything */
	uint64_t *told;			 /* hashes of the places whose faults have had their note */
	size_t told_count;
};

/* Zeroed but for the common part, which is at the start of its @size bytes. */
int gpf_sink_new(size_t size, const struct gpf_sink_ops *ops,
		 const struct gpf_sink_options *options, struct gpf_sink **sink);

/* The sink is done with @calls on return, but may hold their text until gpf_sink_flush(). */
int gpf_sink_put(struct gpf_sink *sink, const struct gpf_calls *calls);

/* A public function that puts calls ends with this. */
int gpf_sink_flush(struct gpf_sink *sink);

/* Flush, then deliver @note with this text, made printable. Returns the flush's result. */
int gpf_sink_note(struct gpf_sink *sink, struct gpf_note note, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
