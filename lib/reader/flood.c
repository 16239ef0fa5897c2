// SPDX-License-Identifier: MIT
/*
 * Taking a flood on several threads. Each takes the next batch of frames from the ring, checks it
 * in place, and formats or packs it into a part of the sink. Whoever finishes the oldest batch
 * writes it, and all that are ready after it, so the output never waits for a thread to wake.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "reader/reader.h"
#include "sink/part.h"

#define BATCH_FRAMES 1024
#define BATCH_LINES 6144
#define BATCH_RING_PARTS 32
#define BATCHES_PER_THREAD 2
#define LINGER_NS (400 * NSEC_PER_USEC)
#define PREFETCH_FRAMES 12

struct batch {
	uint64_t start;
	struct gpf_place end;
	uint32_t count;
	uint32_t next_frame; /* for the part; the thread that writes it does what did not fit */
	uint32_t next_row;
	bool ready;
	void *part;
	struct gpf_parsed_frame frames[BATCH_FRAMES];
};

/* It is kept from one drain to the next while lines keep coming, for its warm buffers. */
struct gpf_flood {
	struct gpf_reader *reader;
	struct gpf_sink *sink;
	const struct gpf_part_ops *parts;
	uint64_t end;
	uint64_t deadline_ns;

	pthread_mutex_t walk_mutex; /* for the reader's place, and these two */
	uint64_t taken;
	bool over;

	pthread_mutex_t mutex; /* for the rest, and each batch's @ready */
	pthread_cond_t progress;
	uint64_t written;
	bool writing;
	int error;

	unsigned int batch_count;
	struct batch batches[];
};

/* What needs a note or another descriptor is left to drain.c. */
static bool is_ordinary(const struct gpf_parsed_frame *frame)
{
	return !frame->header.flags && !frame->site->problem_untold;
}

/* Only one thread can walk, so it reads headers alone. Most frames are as long as the last. */
static void prefetch_header(const struct gpf_queue *queue, uint64_t position, uint32_t size)
{
	const uint8_t *header = gpf_queue_at(queue, position + (uint64_t)PREFETCH_FRAMES * size);

	__builtin_prefetch(header);
	__builtin_prefetch(header + sizeof(struct gpf_frame) - 1);
}

static void fill_batch(struct gpf_flood *flood, struct batch *batch)
{
	struct gpf_reader *reader = flood->reader;
	const struct gpf_queue *queue = reader->queue;
	uint64_t full_position = reader->at.position + queue->identity.ring_size / BATCH_RING_PARTS;
	uint64_t full_lines = reader->at.lines + BATCH_LINES;
	struct gpf_place at = reader->at;
	uint32_t count = 0;

	while (count < BATCH_FRAMES && at.lines < full_lines &&
	       at.position < MIN(full_position, flood->end)) {
		struct gpf_parsed_frame *frame = &batch->frames[count];
		uint32_t size = gpf_queue_sealed_size(queue, at.position);

		if (!size)
			break;
		prefetch_header(queue, at.position, size);
		if (gpf_frame_parse(frame, gpf_queue_at(queue, at.position), size,
				    &reader->sites) ||
		    !is_ordinary(frame)) {
			flood->over = true;
			break;
		}
		at.position += size;
		at.lines += frame->count;
		count++;
	}
	batch->start = reader->at.position;
	batch->end = reader->at = at;
	batch->count = count;
	batch->next_frame = batch->next_row = 0;
}

/* Returns how many batches are taken but not written, or a negative errno. */
static int wait_for_free_batch(struct gpf_flood *flood)
{
	int result;

	pthread_mutex_lock(&flood->mutex);
	while (!flood->error && flood->taken - flood->written == flood->batch_count)
		pthread_cond_wait(&flood->progress, &flood->mutex);
	result = flood->error ?: (int)(flood->taken - flood->written);
	pthread_mutex_unlock(&flood->mutex);
	return result;
}

static struct batch *take_batch(struct gpf_flood *flood)
{
	struct batch *batch = NULL;
	uint64_t busy_ns = 0;

	pthread_mutex_lock(&flood->walk_mutex);
	while (!flood->over && !batch) {
		struct batch *next = &flood->batches[flood->taken % flood->batch_count];
		int unwritten = wait_for_free_batch(flood);
		uint64_t now = gpf_now(CLOCK_MONOTONIC);

		/* Writers may be waiting for the room that the unwritten batches will give back. */
		if (unwritten || !busy_ns)
			busy_ns = now;
		flood->over = unwritten < 0 || now > flood->deadline_ns ||
			      now - busy_ns > LINGER_NS || flood->reader->at.position >= flood->end;
		if (flood->over)
			break;

		fill_batch(flood, next);
		if (next->count) {
			batch = next;
			flood->taken++;
		} else {
			gpf_sleep(NSEC_PER_USEC);
		}
	}
	pthread_mutex_unlock(&flood->walk_mutex);
	return batch;
}

static int check_batch(const struct gpf_flood *flood, const struct batch *batch)
{
	uint64_t key = flood->reader->queue->identity.key, position = batch->start;

	for (uint32_t i = 0; i < batch->count; i++) {
		const struct gpf_parsed_frame *frame = &batch->frames[i];

		if (!gpf_frame_is_whole(frame->bytes, frame->header.size, key, position))
			return -EBADMSG;
		position += frame->header.size;
	}
	return 0;
}

static int fill_part(const struct gpf_flood *flood, struct batch *batch)
{
	const struct gpf_queue *queue = flood->reader->queue;
	struct gpf_column columns[GPF_MAX_ARGS];

	while (batch->next_frame < batch->count) {
		const struct gpf_parsed_frame *frame = &batch->frames[batch->next_frame];
		struct gpf_calls calls;
		ssize_t done;

		gpf_frame_calls(frame, &queue->origin, gpf_frame_time(frame, &queue->identity),
				columns, &calls);
		done = flood->parts->put(batch->part, &calls, batch->next_row);
		if (done <= 0)
			return done;
		batch->next_row += done;
		if (batch->next_row == frame->count) {
			batch->next_row = 0;
			batch->next_frame++;
		}
	}
	return 0;
}

static int write_batch(struct gpf_flood *flood, struct batch *batch)
{
	int err = flood->parts->write(batch->part, flood->sink);

	while (!err && batch->next_frame < batch->count)
		err = fill_part(flood, batch) ?: flood->parts->write(batch->part, flood->sink);
	if (!err)
		gpf_reader_commit(flood->reader, batch->end);
	return err;
}

static void finish_batch(struct gpf_flood *flood, struct batch *batch, int err)
{
	pthread_mutex_lock(&flood->mutex);
	batch->ready = true;
	flood->error = flood->error ?: err;
	while (!flood->writing && !flood->error) {
		batch = &flood->batches[flood->written % flood->batch_count];
		if (!batch->ready)
			break;

		flood->writing = true;
		pthread_mutex_unlock(&flood->mutex);
		err = write_batch(flood, batch);
		pthread_mutex_lock(&flood->mutex);
		flood->writing = batch->ready = false;
		flood->error = err ?: flood->error;
		flood->written++;
		pthread_cond_signal(&flood->progress);
	}
	if (flood->error)
		pthread_cond_signal(&flood->progress);
	pthread_mutex_unlock(&flood->mutex);
}

static void *work(void *data)
{
	struct gpf_flood *flood = data;
	struct batch *batch;

	while ((batch = take_batch(flood)))
		finish_batch(flood, batch, check_batch(flood, batch) ?: fill_part(flood, batch));
	return NULL;
}

/* Returns false if it is out of memory, and leaves what it got for gpf_flood_free(). */
static bool start_flood(struct gpf_reader *reader, const struct gpf_part_ops *parts,
			unsigned int batch_count)
{
	struct gpf_flood *flood = calloc(1, sizeof(*flood) + batch_count * sizeof(struct batch));

	if (!flood)
		return false;
	reader->flood = flood;
	flood->reader = reader;
	flood->parts = parts;
	flood->walk_mutex = flood->mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	pthread_cond_init(&flood->progress, NULL);
	for (; flood->batch_count < batch_count; flood->batch_count++) {
		flood->batches[flood->batch_count].part = calloc(1, parts->size);
		if (!flood->batches[flood->batch_count].part)
			return false;
	}
	return true;
}

void gpf_flood_free(struct gpf_reader *reader)
{
	struct gpf_flood *flood = reader->flood;

	for (unsigned int i = 0; flood && i < flood->batch_count; i++) {
		flood->parts->clear(flood->batches[i].part);
		free(flood->batches[i].part);
	}
	free(flood);
	reader->flood = NULL;
}

ssize_t gpf_flood_drain(struct gpf_reader *reader, struct gpf_sink *sink, uint64_t end,
			uint64_t deadline_ns)
{
	unsigned int threads = gpf_sink_threads(sink), started = 0;
	uint64_t lines_before = reader->at.lines;
	pthread_t helpers[GPF_MAX_SINK_THREADS];
	struct gpf_flood *flood;
	int err;

	if (reader->flood && reader->flood->parts != sink->ops->parts)
		gpf_flood_free(reader);
	if (!reader->flood &&
	    !start_flood(reader, sink->ops->parts, threads * BATCHES_PER_THREAD)) {
		gpf_flood_free(reader);
		return gpf_fail_memory();
	}
	flood = reader->flood;
	flood->sink = sink;
	flood->end = end;
	flood->deadline_ns = deadline_ns;
	flood->over = false;
	reader->sites.keeps_carried = true;

	/* With fewer helpers than were asked for it is only slower. */
	while (started + 1 < threads && !gpf_start_thread(&helpers[started], work, flood))
		started++;
	work(flood);
	while (started)
		pthread_join(helpers[--started], NULL);
	reader->sites.keeps_carried = false;

	err = flood->error;
	if (err)
		gpf_flood_free(reader);
	/* drain.c tells of a damaged frame when it comes to it. */
	reader->at = reader->committed;
	if (!err || err == -EBADMSG)
		return reader->at.lines - lines_before;
	errno = -err;
	return gpf_fail_errno("cannot write the output");
}
