// SPDX-License-Identifier: MIT
#include "queues.h"

struct show {
	struct queues queues;
	bool follow;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct show *show = state->input;

	(void)text;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &show->queues;
		return 0;
	case 'f':
		show->follow = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "follow", 'f', NULL, 0, "Go on with new lines and new queues", 0 },
			{},
		},
	.parser = parse_option,
	.doc = "Print what queues hold, merged by time. It consumes nothing.\v"
	       "Examples:\n"
	       "  gpu-printf show --pid 4242      the last words of a program, live or dead\n"
	       "  gpu-printf show -f              all that your programs print, as it comes",
	.children = (const struct argp_child[]){ { .argp = &queues_argp }, {} },
};

static int show(int argc, char **argv)
{
	struct show show = {};

	argp_parse(&argp, argc, argv, 0, NULL, &show);
	return queues_read(&show.queues, show.follow ? GPF_READ_FOLLOW : GPF_READ_SNAPSHOT);
}

COMMAND(show, "show", "print what queues hold, and consume nothing");
