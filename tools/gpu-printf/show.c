// SPDX-License-Identifier: MIT
#include "files.h"
#include "read.h"
#include "view/view.h"

struct show {
	struct reading reading;
	char **paths;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct show *show = state->input;

	(void)text;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &show->reading.queues;
		return 0;
	case 'f':
		show->reading.mode = GPF_READ_FOLLOW;
		return 0;
	case ARGP_KEY_ARGS:
		show->paths = state->argv + state->next;
		if (show->reading.mode == GPF_READ_FOLLOW && show->reading.queues.choice.has_tail)
			argp_error(state, "--tail and --follow go together only for queues");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "follow", 'f', .doc = "Go on with new lines and new queues" },
			{},
		},
	.parser = parse_option,
	.args_doc = "[FILE...]",
	.doc = "Print what queues hold, merged by time. It consumes nothing. A FILE is a capture, a "
	       "queue's image or a core dump; - is standard input.\v"
	       "Examples:\n"
	       "  gpu-printf show --pid 4242           the last words of a program\n"
	       "  gpu-printf show -f --prefix          all that is printed, as it comes\n"
	       "  gpu-printf show --pid 4242 --last    where a hung kernel is stuck\n"
	       "  gpu-printf show --block 3 --thread 0-31 run.gpc\n"
	       "  gpu-printf show --json rank*.gpc     a job's captures, merged",
	.children = (const struct argp_child[]){ { .argp = &reading_argp }, VIEW_CHILD, {} },
};

static int show(int argc, char **argv)
{
	struct show show = { .reading.mode = GPF_READ_SNAPSHOT };
	struct queues *queues = &show.reading.queues;

	argp_parse(&argp, argc, argv, 0, NULL, &show);
	if (!show.paths)
		return read_into_view(&show.reading);
	queues->failed =
		show_files(show.paths, &queues->choice, show.reading.mode == GPF_READ_FOLLOW);
	return queues_close(queues);
}

COMMAND(show, "show", "print what queues, captures or core dumps hold");
