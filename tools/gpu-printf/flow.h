/* SPDX-License-Identifier: MIT */
/* The way from a reader to a view or a capture: through the selection, and through --tail. */
#ifndef GPU_PRINTF_FLOW_H
#define GPU_PRINTF_FLOW_H

#include "choice.h"
#include "spool.h"

struct flow {
	struct gpf_sink *sink; /* for the next drain */
	struct gpf_sink *target;
	const struct choice *choice;

	/* For --tail. Once the newer holds enough, the older is let go and they change places. */
	struct spool older, newer;
	uint64_t older_start, newer_start; /* how many records came before each */
};

/* With @whole_queues, the caller has left out the queues that are not chosen. */
int flow_open(struct flow *flow, const struct choice *choice, struct gpf_sink *target,
	      bool whole_queues);

/* Call it after each drain. */
int flow_step(struct flow *flow);

/* Let the tail through, and from now on everything that is chosen. */
int flow_release(struct flow *flow);

/* Release the tail unless there was an @err, and return the first error. */
int flow_close(struct flow *flow, int err);

#endif
