/* SPDX-License-Identifier: MIT */
/* The loop of `show`, `drain` and `record`: read queues, and take up new ones as they appear. */
#ifndef GPU_PRINTF_READ_H
#define GPU_PRINTF_READ_H

#include "queues.h"

struct reading {
	struct queues queues;
	enum gpf_reader_mode mode;
	bool consumes_if_free; /* a follower consumes a live queue that nobody else does */
	bool stops_cleanly;    /* at SIGINT, SIGTERM and SIGHUP, because it has more to write */
	int recorder;	       /* if not 0, the queues are those that the command offers here */
	int stopped_by;	       /* receives the signal */

	/* Optional: called after each drain, with how many records it read. */
	int (*drained)(size_t records);
};

/* A child parser for the options that choose queues and records. Its input is the struct queues. */
extern const struct argp reading_argp;

/* Read until the queues have no more to give. Returns 0, or the sink's negative errno. */
int read_queues(struct reading *reading, struct gpf_sink *sink);

/* For `show` and `drain`: read into the view, and clean up. Returns the exit status. */
int read_into_view(struct reading *reading);

#endif
