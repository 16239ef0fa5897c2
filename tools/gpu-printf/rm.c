// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>

#include "queues.h"

struct removal {
	struct queues queues;
	bool all;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct removal *removal = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &removal->queues;
		return 0;
	case 'a':
		removal->all = true;
		return 0;
	case ARGP_KEY_ARG:
		queues_choose_id(&removal->queues, state, text);
		return 0;
	case ARGP_KEY_END:
		if (removal->all == queues_are_chosen(&removal->queues))
			argp_error(state, "give either ids, --pid or --all");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "all", 'a', NULL, 0, "Every orphan of yours", 0 },
			{},
		},
	.parser = parse_option,
	.args_doc = "[ID...]",
	.doc = "Remove orphans: the queues of programs that have ended.\v"
	       "Examples:\n"
	       "  gpu-printf rm --pid 4242\n"
	       "  gpu-printf rm --all",
	.children = (const struct argp_child[]){ { .argp = &queues_argp }, {} },
};

static void remove_one(struct removal *removal, uint64_t id)
{
	int err = gpf_queue_remove(id);

	if (err && !(removal->all && (err == -EBUSY || err == -ENOENT)))
		removal->queues.failed = complain("%s", gpf_last_error());
}

/* Only --pid has to look inside a queue, so the others remove damaged ones too. */
static int remove_orphans(int argc, char **argv)
{
	struct removal removal = {};
	struct queues *queues = &removal.queues;

	argp_parse(&argp, argc, argv, 0, NULL, &removal);
	if (removal.all) {
		int count = gpf_queue_list(&queues->ids);

		if (count < 0)
			return complain("%s", gpf_last_error());
		queues->id_count = count;
	}

	if (queues->pid) {
		queues_scan(queues);
		for (size_t i = 0; i < queues->count; i++)
			remove_one(&removal, queues->open[i].info.origin.queue);
		if (!queues->count)
			queues->failed = complain("pid %d has no queue", queues->pid);
	} else {
		for (size_t i = 0; i < queues->id_count; i++)
			remove_one(&removal, queues->ids[i]);
	}
	return queues_close(queues);
}

COMMAND(remove_orphans, "rm", "remove the queues of programs that have ended");
