/* SPDX-License-Identifier: MIT */
/* The queues that a command works on: choosing them by --pid and --queue, and reading them. */
#ifndef GPU_PRINTF_QUEUES_H
#define GPU_PRINTF_QUEUES_H

#include <gpu_printf/reader.h>

#include "command.h"

struct open_queue {
	struct gpf_queue *queue;
	struct gpf_queue_info info; /* as it was when opened */
};

/* Zeroed, it chooses all the user's queues. */
struct queues {
	pid_t pid;
	uint64_t *ids;
	size_t id_count;

	struct open_queue *open; /* oldest first */
	size_t count;
	uint64_t *seen; /* those that are not to be opened again */
	size_t seen_count;
	bool failed; /* something was complained of */
};

/* A child parser, whose input is the struct queues. */
extern const struct argp queues_argp;

void queues_choose_id(struct queues *queues, struct argp_state *state, const char *text);

static inline bool queues_are_chosen(const struct queues *queues)
{
	return queues->pid || queues->id_count;
}

/* Open the chosen queues that have appeared since the last call. */
void queues_scan(struct queues *queues);

/* Write their text to stdout until they have no more to give. Returns the exit status. */
int queues_read(struct queues *queues, enum gpf_reader_mode mode);

/* Returns the exit status. */
int queues_close(struct queues *queues);

#endif
