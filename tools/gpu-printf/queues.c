// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "queues.h"

static void add_id(uint64_t **ids, size_t *count, uint64_t id)
{
	*ids = resize(*ids, *count + 1, sizeof(id));
	(*ids)[(*count)++] = id;
}

static bool has_id(const uint64_t *ids, size_t count, uint64_t id)
{
	for (size_t i = 0; i < count; i++) {
		if (ids[i] == id)
			return true;
	}
	return false;
}

void queues_choose_id(struct queues *queues, struct argp_state *state, const char *text)
{
	add_id(&queues->ids, &queues->id_count,
	       parse_number(state, "a queue's id", text, UINT64_MAX));
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct queues *queues = state->input;

	switch (key) {
	case 'p':
		queues->pid = parse_number(state, "a pid", text, INT32_MAX);
		if (!queues->pid)
			argp_error(state, "no process has pid 0");
		return 0;
	case 'q':
		queues_choose_id(queues, state, text);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp queues_argp = {
	.options =
		(const struct argp_option[]){
			{ "pid", 'p', "PID", 0, "Only the queues of this process, live or dead",
			  0 },
			{ "queue", 'q', "ID", 0, "Only this queue; may be repeated", 0 },
			{},
		},
	.parser = parse_option,
};

static void fail(struct queues *queues)
{
	complain("%s", gpf_last_error());
	queues->failed = true;
}

static void open_one(struct queues *queues, uint64_t id)
{
	struct open_queue opened = { .info.size = sizeof(opened.info) };
	int err =
		gpf_queue_open(id, &opened.queue) ?: gpf_queue_describe(opened.queue, &opened.info);

	/* One that was listed may have gone since, or may not be ready yet. */
	if (err == -ENOENT && !queues->id_count)
		return;
	add_id(&queues->seen, &queues->seen_count, id);

	if (err && queues->pid && !queues->id_count)
		complain("%s; it may be that of pid %d", gpf_last_error(), queues->pid);
	else if (err)
		fail(queues);
	if (err || (queues->pid && opened.info.origin.pid != queues->pid)) {
		gpf_queue_close(opened.queue);
		return;
	}
	queues->open = resize(queues->open, queues->count + 1, sizeof(opened));
	queues->open[queues->count++] = opened;
}

static int oldest_first(const void *left, const void *right)
{
	const struct open_queue *a = left, *b = right;

	return (a->info.created_ns > b->info.created_ns) -
	       (a->info.created_ns < b->info.created_ns);
}

void queues_scan(struct queues *queues)
{
	size_t known = queues->count;
	uint64_t *listed = NULL;
	int count = queues->id_count ? (int)queues->id_count : gpf_queue_list(&listed);
	const uint64_t *ids = queues->id_count ? queues->ids : listed;

	if (count < 0 && !queues->failed)
		fail(queues);
	for (int i = 0; i < count; i++) {
		if (!has_id(queues->seen, queues->seen_count, ids[i]))
			open_one(queues, ids[i]);
	}
	free(listed);
	if (queues->count > known)
		qsort(queues->open + known, queues->count - known, sizeof(*queues->open),
		      oldest_first);
}

int queues_close(struct queues *queues)
{
	for (size_t i = 0; i < queues->count; i++)
		gpf_queue_close(queues->open[i].queue);
	free(queues->open);
	free(queues->seen);
	free(queues->ids);
	return queues->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
