/* SPDX-License-Identifier: MIT */
/* The options that choose records, which are the same wherever records are read. */
#ifndef GPU_PRINTF_CHOICE_H
#define GPU_PRINTF_CHOICE_H

#include <gpu_printf/select.h>

#include "command.h"

/* Zeroed, it chooses everything. */
struct choice {
	struct gpf_selection *selection; /* NULL until there is a condition */
	bool splits_queues;		 /* some condition is not about a queue as a whole */
	bool has_tail;
	uint64_t tail;
};

/* A child parser, whose input is the struct choice. Options about queues are in queues.h. */
extern const struct argp choice_argp;

/* Add a condition, or leave with a usage error. */
void choice_add(struct choice *choice, struct argp_state *state, enum gpf_select_key key,
		const char *text);

#endif
