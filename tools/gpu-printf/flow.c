// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "flow.h"

/* Changing spools for every few records would cost more than the memory that it saves. */
#define MIN_SPOOL_RECORDS (1u << 20)

static uint64_t chosen(const struct flow *flow)
{
	return gpf_selection_count(flow->choice->selection);
}

static void drain_into(struct flow *flow, struct gpf_sink *sink)
{
	flow->sink = sink;
	gpf_sink_select(sink, flow->choice->selection);
}

static int open_newer(struct flow *flow)
{
	int err = spool_open(&flow->newer);

	flow->newer_start = chosen(flow);
	if (!err)
		drain_into(flow, flow->newer.sink);
	return err;
}

int flow_open(struct flow *flow, const struct choice *choice, struct gpf_sink *target,
	      bool whole_queues)
{
	*flow = (struct flow){ .sink = target, .target = target, .choice = choice };
	if (choice->has_tail)
		return open_newer(flow);
	/* A text sink with no selection formats on several threads. */
	if (choice->splits_queues || !whole_queues)
		drain_into(flow, target);
	return 0;
}

/* Even a spool that is skipped whole is read, for its notes. */
static int pass_on(struct flow *flow, struct spool *spool, uint64_t skip)
{
	struct gpf_selection *rest;
	int err = gpf_selection_new(&rest);

	if (!err && spool->sink) {
		gpf_selection_skip(rest, skip);
		gpf_sink_select(flow->target, rest);
		err = spool_empty(spool, flow->target);
		gpf_sink_select(flow->target, NULL);
	}
	gpf_selection_free(rest);
	return err;
}

int flow_step(struct flow *flow)
{
	int err;

	if (!flow->newer.sink ||
	    chosen(flow) - flow->newer_start < MAX(flow->choice->tail, MIN_SPOOL_RECORDS))
		return 0;
	err = pass_on(flow, &flow->older, UINT64_MAX);
	if (err)
		return err;
	flow->older = flow->newer;
	flow->older_start = flow->newer_start;
	flow->newer = (struct spool){};
	return open_newer(flow);
}

int flow_release(struct flow *flow)
{
	uint64_t first;
	int err;

	if (!flow->newer.sink)
		return 0;
	first = chosen(flow) - MIN(flow->choice->tail, chosen(flow));
	err = pass_on(flow, &flow->older, first - flow->older_start) ?:
		      pass_on(flow, &flow->newer, first - MIN(first, flow->newer_start));
	drain_into(flow, flow->target);
	return err;
}

int flow_close(struct flow *flow, int err)
{
	err = err ?: flow_release(flow);
	spool_discard(&flow->older);
	spool_discard(&flow->newer);
	return err;
}
