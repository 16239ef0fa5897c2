// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "queues.h"

enum {
	OPTION_RANK = 0x280,
	OPTION_DEVICE,
};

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
	choice_add(&queues->choice, state, GPF_SELECT_QUEUE, text);
}

static void choose(struct queues *queues, struct argp_state *state, enum gpf_select_key key,
		   const char *text)
{
	queues->looks_inside = true;
	choice_add(&queues->choice, state, key, text);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct queues *queues = state->input;

	switch (key) {
	case 'p':
		if (queues->pid)
			argp_error(state, "name one --pid");
		queues->pid = parse_number(state, "a pid", text, INT32_MAX);
		if (!queues->pid)
			argp_error(state, "no process has pid 0");
		choose(queues, state, GPF_SELECT_PID, text);
		return 0;
	case OPTION_RANK:
		choose(queues, state, GPF_SELECT_RANK, text);
		return 0;
	case OPTION_DEVICE:
		choose(queues, state, GPF_SELECT_DEVICE, text);
		return 0;
	case 'q':
		queues_choose_id(queues, state, text);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "pid", 'p', "PID", .doc = "Only the queues of this process, live or dead" },
	{ "queue", 'q', "ID", .doc = "Only this queue; may be repeated" },
	{ "rank", OPTION_RANK, "RANGE", .doc = "Only these ranks of an MPI or Slurm job" },
	{ "device", OPTION_DEVICE, "TEXT", .doc = "Only devices with this in their name" },
	{},
};

const struct argp queues_argp = { .options = options, .parser = parse_option };

void queues_add(struct queues *queues, const struct open_queue *open)
{
	queues->open = resize(queues->open, queues->count + 1, sizeof(*open));
	queues->open[queues->count++] = *open;
}

void queues_drop(struct queues *queues, size_t index)
{
	gpf_queue_close(queues->open[index].queue);
	for (queues->count--; index < queues->count; index++)
		queues->open[index] = queues->open[index + 1];
}

static void fail(struct queues *queues)
{
	complain("%s", gpf_last_error());
	queues->failed = true;
}

static void open_one(struct queues *queues, uint64_t id)
{
	const struct gpf_selection *selection = queues->choice.selection;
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
	if (err || (selection && !gpf_selection_has_origin(selection, &opened.info.origin)))
		gpf_queue_close(opened.queue);
	else
		queues_add(queues, &opened);
}

static int oldest_first(const void *left, const void *right)
{
	const struct open_queue *a = left, *b = right;

	return COMPARE(a->info.created_ns, b->info.created_ns);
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

void queues_explain_none(struct queues *queues)
{
	if (queues->failed)
		return;
	if (queues->pid)
		queues->failed = complain(
			"pid %d has no queue (a clean exit removes it, unless GPU_PRINTF_KEEP=1)",
			queues->pid);
	else
		complain(queues->seen_count ? "none of your queues is chosen" :
					      "you have no queues");
}

int queues_close(struct queues *queues)
{
	for (size_t i = 0; i < queues->count; i++)
		gpf_queue_close(queues->open[i].queue);
	free(queues->open);
	free(queues->seen);
	free(queues->ids);
	gpf_selection_free(queues->choice.selection);
	return queues->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
