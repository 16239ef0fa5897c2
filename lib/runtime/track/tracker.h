/* SPDX-License-Identifier: MIT */
/*
 * Keeping one device's launches, for `gpu-printf run --track`. They go in the extra area of a
 * queue of their own, so they outlive the program and take no room from its prints.
 *
 * Each stream has a progress word there. A runtime's hook sees to it that the word is given
 * a launch's @finished once that has ended, in the stream's order. The device may store it, or the
 * host.
 */
#ifndef GPF_TRACKER_H
#define GPF_TRACKER_H

#include <gpu_printf/device.h>

#include "queue/launch_log.h"

#pragma GCC visibility push(hidden)

struct gpf_tracker;
struct gpf_track_graph;
struct gpf_track_stream;

/* Whether GPU_PRINTF_TRACK is on. Quick. */
bool gpf_tracking(void);

/* Optional, for a hook that stores progress from the host: called about once a millisecond
 * while launches are unfinished, and at exit. It may call gpf_tracker_fail().
 */
typedef void gpf_track_poll_fn(void *data);

/* It takes over @device, and uses only its name, map and release. */
int gpf_tracker_create(const struct gpf_device *device, gpf_track_poll_fn *poll, void *data,
		       struct gpf_tracker **tracker);

/* Store a demangled kernel's name, once. Returns its index, or 0 for "unknown". */
uint32_t gpf_tracker_name(struct gpf_tracker *tracker, const char *name);

struct gpf_tracked {
	/* The caller's. */
	struct gpf_log_kernel kernel;
	bool is_graph;
	struct gpf_track_graph *graph; /* NULL if its kernels cannot be seen */
	bool hides_kernels; /* the graph still stores to its nodes, but their names are out of date
			     */
	/* Other work may come before it, so it has not begun until the word is given @begun. */
	bool waits;
	/* Nothing keeps it from running beside the launch before it in the stream. */
	bool overlaps;

	/* From gpf_track_begin(). */
	struct gpf_track_stream *stream;
	uint32_t slot;
	uint32_t *word;		 /* the stream's progress word, */
	uint64_t device_address; /* and where the device has it */
	uint32_t begun, finished;
	uint32_t unfinished;  /* the device's launches, with this one */
	bool has_only_stream; /* the device has had no launch in another */
};

/*
 * Store a launch before the runtime makes it. Until gpf_track_end() no other thread can begin one
 * in that stream. Returns false, after one note, if there is no room to keep it.
 */
bool gpf_track_begin(struct gpf_tracker *tracker, uint64_t stream, struct gpf_tracked *launch);

/* Unless it @was_made, the launch is forgotten. */
void gpf_track_end(const struct gpf_tracked *launch, bool was_made);

/*
 * In place of storing to the word, where a stream's launches can end in any order: @launch, which
 * @waits, may be running, or @has_finished. Such a hook's poll is called until the tracker is
 * closed.
 */
void gpf_track_report(const struct gpf_tracked *launch, bool has_finished);

/* A launch could not be tracked, so no kernel will be named with certainty. The first gets a note.
 */
void gpf_track_miss(struct gpf_tracker *tracker, const char *reason);

/* Work that is no launch has been put in @stream. The next launch there comes back with @waits. */
void gpf_track_other_work(struct gpf_tracker *tracker, uint64_t stream);

/* After a wait: store the time of what has finished, on every device. */
void gpf_trackers_look(void);

/* Room for the @count kernels of a graph, or NULL. */
struct gpf_track_graph *gpf_track_graph_new(struct gpf_tracker *tracker, uint32_t count);

struct gpf_tracked_node {
	struct gpf_log_kernel *kernel;
	uint64_t device_address; /* of its @running */
	uint32_t value;		 /* for a @running, while this node runs */
};

struct gpf_tracked_node gpf_track_graph_node(const struct gpf_tracker *tracker,
					     const struct gpf_track_graph *graph, uint32_t index);

/* Its room is used again once its launches have finished. */
void gpf_track_graph_free(struct gpf_tracker *tracker, struct gpf_track_graph *graph);

/*
 * The device's kernels have been ended by @cause. Name those that were running on stderr, once. It
 * does not flush, since the thread that a flush waits for may need a lock that the caller holds.
 */
void gpf_tracker_fail(struct gpf_tracker *tracker, const char *cause);

/* The same, if the cause is known to lie in @stream. */
void gpf_tracker_fail_in(struct gpf_tracker *tracker, uint64_t stream, const char *cause);

/* The device is gone, and no thread uses @tracker any more. Its queue keeps the launches. */
void gpf_tracker_close(struct gpf_tracker *tracker);

#pragma GCC visibility pop

#endif
