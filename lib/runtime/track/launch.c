// SPDX-License-Identifier: MIT
/* Putting launches in the log, and following each stream's progress through them. */
#include <search.h>
#include <stdlib.h>

#include "runtime/track/state.h"

static uint64_t launch_count;

static int compare_streams(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static uint32_t *word_of(const struct gpf_track_stream *stream)
{
	return &stream->tracker->log->streams[stream - stream->tracker->streams].progress;
}

static struct gpf_log_launch *slot_of(const struct gpf_tracker *tracker,
				      const struct gpf_pending *pending)
{
	return &tracker->log->launches[pending - tracker->pending];
}

static void let_go(struct gpf_tracker *tracker, struct gpf_pending *pending)
{
	if (pending->graph)
		gpf_track_graph_release(tracker, pending->graph);
	pending->is_unfinished = false;
	gpf_store_release(&tracker->unfinished, tracker->unfinished - 1);
}

/* @progress must have been read before @now. */
static void advance(struct gpf_track_stream *stream, uint32_t progress, uint64_t now)
{
	struct gpf_tracker *tracker = stream->tracker;
	struct gpf_pending *pending;

	while ((pending = stream->not_running) && gpf_has_reached(progress, pending->ready)) {
		if (!pending->is_reported_running)
			gpf_store_release(&slot_of(tracker, pending)->running_ns, now);
		stream->not_running = pending->next;
	}
	while ((pending = stream->oldest) && gpf_has_reached(progress, pending->finished)) {
		if (!pending->is_reported_finished)
			gpf_store_release(&slot_of(tracker, pending)->finished_ns, now);
		stream->oldest = pending->next;
		let_go(tracker, pending);
	}
}

void gpf_track_report(const struct gpf_tracked *launch, bool has_finished)
{
	struct gpf_track_stream *stream = launch->stream;
	struct gpf_tracker *tracker = stream->tracker;
	struct gpf_pending *pending = &tracker->pending[launch->slot];
	uint64_t now = gpf_now(CLOCK_REALTIME);

	gpf_store_release(&tracker->takes_reports, true);
	pthread_mutex_lock(&tracker->mutex);
	if (!tracker->has_failed) {
		if (!pending->is_reported_running)
			gpf_store_release(&slot_of(tracker, pending)->running_ns, now);
		if (has_finished)
			gpf_store_release(&slot_of(tracker, pending)->finished_ns, now);
		pending->is_reported_running = true;
		pending->is_reported_finished = has_finished;
	}
	while ((pending = stream->oldest) && pending->is_reported_finished) {
		gpf_store_release(word_of(stream), pending->finished);
		advance(stream, pending->finished, now);
	}
	pthread_mutex_unlock(&tracker->mutex);
}

void gpf_tracker_look(struct gpf_tracker *tracker)
{
	if (tracker->has_failed)
		return;
	for (uint32_t i = 0; i < tracker->stream_count && tracker->unfinished; i++) {
		struct gpf_track_stream *stream = &tracker->streams[i];
		uint32_t progress;

		if (!stream->oldest)
			continue;
		progress = gpf_load_acquire(word_of(stream));
		advance(stream, progress, gpf_now(CLOCK_REALTIME));
	}
	gpf_store_release(&tracker->log->looked_ns, gpf_now(CLOCK_REALTIME));
}

/* Its word is used again only once nothing that was promised to it is still to come. */
static struct gpf_track_stream *take_idle_stream(struct gpf_tracker *tracker)
{
	gpf_tracker_look(tracker);
	for (struct gpf_track_stream *stream = tracker->streams;
	     stream < tracker->streams + GPF_LOG_STREAMS; stream++) {
		if (!stream->users && !stream->oldest && stream->issued == stream->finished) {
			tdelete(stream, &tracker->stream_tree, compare_streams);
			return stream;
		}
	}
	return NULL;
}

static struct gpf_track_stream *find_stream(struct gpf_tracker *tracker, uint64_t id)
{
	struct gpf_track_stream **node = tfind(&id, &tracker->stream_tree, compare_streams);

	return node ? *node : NULL;
}

static struct gpf_track_stream *add_stream(struct gpf_tracker *tracker, uint64_t id)
{
	struct gpf_track_stream *stream = &tracker->streams[tracker->stream_count];

	if (tracker->stream_count < GPF_LOG_STREAMS) {
		tracker->stream_count++;
		stream->tracker = tracker;
		pthread_mutex_init(&stream->launching, NULL);
	} else if (!(stream = take_idle_stream(tracker))) {
		return NULL;
	}
	stream->id = id;
	stream->ready = stream->finished;
	stream->has_other_work = tracker->sees_other_work;
	return tsearch(stream, &tracker->stream_tree, compare_streams) ? stream : NULL;
}

void gpf_track_other_work(struct gpf_tracker *tracker, uint64_t id)
{
	struct gpf_track_stream *stream;

	pthread_mutex_lock(&tracker->mutex);
	tracker->sees_other_work = true;
	stream = find_stream(tracker, id);
	if (stream)
		stream->has_other_work = true;
	pthread_mutex_unlock(&tracker->mutex);
}

/* An unfinished launch keeps its slot, however many come after it. */
static struct gpf_pending *take_slot(struct gpf_tracker *tracker)
{
	if (tracker->unfinished == GPF_LOG_LAUNCHES)
		gpf_tracker_look(tracker);
	if (tracker->unfinished == GPF_LOG_LAUNCHES)
		return NULL;
	for (;;) {
		struct gpf_pending *pending =
			&tracker->pending[tracker->next_slot++ % GPF_LOG_LAUNCHES];

		if (!pending->is_unfinished) {
			gpf_store_release(&tracker->unfinished, tracker->unfinished + 1);
			return pending;
		}
	}
}

static void fill_slot(struct gpf_log_launch *slot, const struct gpf_tracked *launch,
		      const struct gpf_pending *pending, uint64_t now)
{
	const struct gpf_track_stream *stream = launch->stream;
	const struct gpf_track_graph *graph = launch->hides_kernels ? NULL : launch->graph;

	__atomic_store_n(&slot->number, 0, __ATOMIC_RELAXED);
	/* Pairs with the fence in copy_launches(), which then sees that the number has changed. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*slot = (struct gpf_log_launch){
		.stream = stream->id,
		.queued_ns = now,
		.kernel = launch->kernel,
		.graph = graph		  ? graph->first + 1 :
			 launch->is_graph ? GPF_LOG_OPAQUE_GRAPH :
					    0,
		.nodes = graph ? graph->count : 0,
		.word = stream - stream->tracker->streams,
		.ready = pending->ready,
		.finished = pending->finished,
	};
	gpf_store_release(&slot->number, __atomic_add_fetch(&launch_count, 1, __ATOMIC_RELAXED));
}

static uint32_t ready_value(const struct gpf_tracked *launch)
{
	if (launch->waits)
		return launch->begun;
	return launch->overlaps ? launch->stream->ready : launch->stream->finished;
}

/* With the mutex, and the stream's. */
static bool store(struct gpf_tracker *tracker, struct gpf_tracked *launch)
{
	struct gpf_track_stream *stream = launch->stream;
	struct gpf_pending *pending = tracker->has_failed ? NULL : take_slot(tracker);
	uint32_t progress = gpf_load_acquire(word_of(stream));
	uint64_t now = gpf_now(CLOCK_REALTIME);

	if (!pending)
		return false;
	launch->waits |= stream->has_other_work;
	stream->has_other_work = false;
	/* Overlapping launches hand this on, and it must not fall half the word's range behind. */
	if (gpf_has_reached(progress, stream->ready))
		stream->ready = progress;
	launch->slot = pending - tracker->pending;
	launch->word = word_of(stream);
	launch->device_address = gpf_track_device_address(tracker, launch->word);
	launch->begun = ++stream->issued;
	launch->finished = ++stream->issued;

	*pending = (struct gpf_pending){
		.graph = launch->graph,
		.ready = ready_value(launch),
		.finished = launch->finished,
		.is_unfinished = true,
	};
	if (launch->graph)
		launch->graph->references++;
	fill_slot(slot_of(tracker, pending), launch, pending, now);

	*(stream->oldest ? &stream->newest->next : &stream->oldest) = pending;
	stream->newest = pending;
	stream->not_running = stream->not_running ?: pending;
	advance(stream, progress, now);
	tracker->log->looked_ns = now;
	launch->unfinished = tracker->unfinished;
	launch->has_only_stream = tracker->stream_count == 1;
	return true;
}

void gpf_track_miss(struct gpf_tracker *tracker, const char *reason)
{
	if (!gpf_load_acquire(&tracker->has_failed) &&
	    !__atomic_exchange_n(&tracker->log->has_gaps, 1, __ATOMIC_ACQ_REL))
		gpf_warn("some launches are not tracked: %s", reason);
}

static bool refuse(struct gpf_tracker *tracker)
{
	pthread_mutex_unlock(&tracker->mutex);
	gpf_fail(-ENOSPC, "a device can have %u unfinished, in %u streams", GPF_LOG_LAUNCHES,
		 GPF_LOG_STREAMS);
	gpf_track_miss(tracker, gpf_last_error());
	return false;
}

bool gpf_track_begin(struct gpf_tracker *tracker, uint64_t id, struct gpf_tracked *launch)
{
	struct gpf_track_stream *stream;

	pthread_mutex_lock(&tracker->mutex);
	launch->stream = stream = find_stream(tracker, id) ?: add_stream(tracker, id);
	if (!stream)
		return refuse(tracker);
	stream->users++;
	if (pthread_mutex_trylock(&stream->launching)) {
		pthread_mutex_unlock(&tracker->mutex);
		pthread_mutex_lock(&stream->launching);
		pthread_mutex_lock(&tracker->mutex);
	}
	if (!store(tracker, launch)) {
		stream->users--;
		pthread_mutex_unlock(&stream->launching);
		return refuse(tracker);
	}
	pthread_mutex_unlock(&tracker->mutex);
	gpf_watch_wake();
	return true;
}

static void forget_newest(struct gpf_track_stream *stream)
{
	struct gpf_pending *pending = stream->newest, **link = &stream->oldest;

	stream->newest = NULL;
	for (; *link != pending; link = &(*link)->next)
		stream->newest = *link;
	*link = NULL;
	if (stream->not_running == pending)
		stream->not_running = NULL;
	gpf_store_release(&slot_of(stream->tracker, pending)->number, 0);
	let_go(stream->tracker, pending);
}

void gpf_track_end(const struct gpf_tracked *launch, bool was_made)
{
	struct gpf_track_stream *stream = launch->stream;
	struct gpf_tracker *tracker = stream->tracker;

	pthread_mutex_lock(&tracker->mutex);
	if (was_made) {
		stream->ready = ready_value(launch);
		stream->finished = launch->finished;
	} else if (stream->oldest) {
		forget_newest(stream);
		stream->has_other_work |= launch->waits && tracker->sees_other_work;
	}
	stream->users--;
	pthread_mutex_unlock(&stream->launching);
	pthread_mutex_unlock(&tracker->mutex);
}
