// SPDX-License-Identifier: MIT
/*
 * --fold: the lanes of one call that say the same thing become one line, and so do such lines that
 * follow each other. Nothing is moved past another call, so each thread's lines keep their order.
 */
#include "kept.h"
#include "line.h"
#include "view.h"

#define MAX_LANES 64

struct saying {
	struct kept kept; /* the first lane that said it */
	uint64_t count;
};

static struct saying lanes[MAX_LANES]; /* of the call at hand */
static size_t lane_count;
static uint64_t latest_thread;
static struct saying waiting; /* to be printed, unless the next says the same */

static void print_waiting(void)
{
	if (waiting.count)
		line_print(kept_record(&waiting.kept), waiting.count);
	waiting.count = 0;
}

static void end_call(void)
{
	for (size_t i = 0; i < lane_count; i++) {
		struct saying next = lanes[i];

		if (waiting.count && next.kept.site == waiting.kept.site &&
		    next.kept.origin == waiting.kept.origin &&
		    kept_says(&waiting.kept, next.kept.text.bytes, next.kept.text.length)) {
			waiting.count += next.count;
			continue;
		}
		print_waiting();
		lanes[i] = waiting;
		waiting = next;
	}
	lane_count = 0;
}

static uint64_t thread_order(const uint32_t *thread)
{
	return (uint64_t)thread[2] << 48 | (uint64_t)thread[1] << 32 | thread[0];
}

/* A clock can be too coarse to tell two calls apart, but a call's threads only go up. */
static bool is_same_call(const struct kept *first, const struct gpf_record *record)
{
	return thread_order(record->thread) > latest_thread &&
	       record->time_ns == first->record.time_ns && record->launch == first->record.launch &&
	       !memcmp(record->block, first->record.block, sizeof(record->block)) &&
	       keep_site(record) == first->site && keep_origin(record->origin) == first->origin;
}

static int add_record(const struct gpf_record *record)
{
	struct saying *saying = lanes;

	if (lane_count && (lane_count == MAX_LANES || !is_same_call(&lanes[0].kept, record)))
		end_call();
	latest_thread = thread_order(record->thread);

	while (saying < lanes + lane_count &&
	       !kept_says(&saying->kept, record->text, record->length))
		saying++;
	if (saying == lanes + lane_count) {
		keep_place(&saying->kept, record);
		saying->kept.text.length = saying->count = 0;
		text_add(&saying->kept.text, record->text, record->length);
		lane_count++;
	}
	saying->count++;
	return 0;
}

static void print_all(void)
{
	end_call();
	print_waiting();
}

const struct view fold_view = { .record = add_record, .idle = print_all };
