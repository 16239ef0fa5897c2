/* SPDX-License-Identifier: MIT */
/* The queues that a command works on, and the options that choose them. */
#ifndef GPU_PRINTF_QUEUES_H
#define GPU_PRINTF_QUEUES_H

#include <gpu_printf/reader.h>

#include "choice.h"

struct open_queue {
	struct gpf_queue *queue;
	struct gpf_queue_info info; /* as it was when opened */
};

/* Zeroed, it chooses all the user's queues. */
struct queues {
	pid_t pid;
	uint64_t *ids;
	size_t id_count;
	bool looks_inside;    /* there is a condition other than the ids */
	struct choice choice; /* has those conditions too, for files */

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

void queues_add(struct queues *queues, const struct open_queue *open);

/* Close one, and move the later ones up. */
void queues_drop(struct queues *queues, size_t index);

/* Say why none was found. That is a failure only for a pid. */
void queues_explain_none(struct queues *queues);

/* Returns the exit status. */
int queues_close(struct queues *queues);

#endif
