// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "child.h"
#include "flow.h"
#include "read.h"
#include "view/view.h"

#define BUSY_POLL_US 50
#define IDLE_POLL_US 3000
#define SCAN_PERIOD_MS 20
#define CATCH_UP_MS 1000 /* a follower of a flood never finds its end */

struct loop {
	struct reading *reading;
	struct queues *queues;
	struct flow flow;
	struct gpf_reader **readers; /* one for each open queue */
	size_t count;
	bool found_any;
	bool command_ended;
	uint64_t started_ms;
	uint64_t scanned_ms;
};

static volatile sig_atomic_t stop_signal;

static error_t share_input(int key, char *text, struct argp_state *state)
{
	struct queues *queues = state->input;

	(void)text;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = queues;
	state->child_inputs[1] = &queues->choice;
	return 0;
}

static const struct argp_child reading_children[] = {
	{ &queues_argp, .header = "Choosing queues:", .group = 1 },
	{ &choice_argp,
	  .header = "Choosing calls (an option that is repeated adds more):", .group = 2 },
	{},
};

const struct argp reading_argp = { .parser = share_input, .children = reading_children };

static void note_stop(int signal)
{
	stop_signal = signal;
}

/* A second signal ends us at once, in case the output is stuck. */
static void catch_stops(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = note_stop,
				    .sa_flags = SA_RESETHAND | SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction before;

		if (!sigaction(signals[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
}

static void add_reader(struct loop *loop, struct gpf_reader *reader)
{
	loop->readers = resize(loop->readers, loop->count + 1, sizeof(struct gpf_reader *));
	loop->readers[loop->count++] = reader;
}

static int open_reader(struct loop *loop, const struct open_queue *open, struct gpf_reader **reader)
{
	if (loop->reading->consumes_if_free && open->info.state == GPF_OWNER_LIVE &&
	    !gpf_reader_open(open->queue, GPF_READ_CONSUME, reader))
		return 0;
	return gpf_reader_open(open->queue, loop->reading->mode, reader);
}

static void take_up_listed(struct loop *loop)
{
	struct queues *queues = loop->queues;

	queues_scan(queues);
	loop->scanned_ms = now_ms();
	while (loop->count < queues->count) {
		struct gpf_reader *reader;

		loop->found_any = true;
		if (open_reader(loop, &queues->open[loop->count], &reader)) {
			queues->failed = complain("%s", gpf_last_error());
			queues_drop(queues, loop->count);
		} else {
			add_reader(loop, reader);
		}
	}
}

static void take_up_offered(struct loop *loop)
{
	struct open_queue open = {};
	struct gpf_reader *reader;
	int err;

	while (!(err = gpf_recorder_accept(loop->reading->recorder, &open.queue, &reader))) {
		loop->found_any = true;
		queues_add(loop->queues, &open);
		add_reader(loop, reader);
	}
	if (err != -EAGAIN)
		loop->queues->failed = complain("%s", gpf_last_error());
}

static void take_up_new(struct loop *loop)
{
	bool is_due = !loop->count || now_ms() - loop->scanned_ms >= SCAN_PERIOD_MS;

	if (loop->reading->recorder)
		take_up_offered(loop);
	else if (loop->reading->mode == GPF_READ_SNAPSHOT ? !loop->found_any : is_due)
		take_up_listed(loop);
}

static void drop_done(struct loop *loop)
{
	size_t kept = 0;

	for (size_t i = 0; i < loop->count; i++) {
		if (gpf_reader_done(loop->readers[i])) {
			gpf_reader_close(loop->readers[i]);
			queues_drop(loop->queues, kept);
		} else {
			loop->readers[kept++] = loop->readers[i];
		}
	}
	loop->count = kept;
}

/* A zombie has made its last queue. */
static bool is_running(pid_t pid)
{
	char path[32], target;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return readlink(path, &target, 1) > 0;
}

/* Signals go to the command while it runs. After that they stop our wait for its descendants. */
static bool command_runs(struct loop *loop)
{
	if (!loop->command_ended && child_has_ended()) {
		loop->command_ended = true;
		catch_stops();
	}
	return !loop->command_ended;
}

static bool more_may_come(struct loop *loop)
{
	const struct queues *queues = loop->queues;
	enum gpf_reader_mode mode = loop->reading->mode;

	if (loop->reading->recorder)
		return command_runs(loop);
	if (loop->count || mode == GPF_READ_SNAPSHOT || queues->id_count || queues->failed)
		return false;
	return queues->pid ? is_running(queues->pid) : mode == GPF_READ_FOLLOW;
}

static ssize_t drain_once(struct loop *loop)
{
	const struct reading *reading = loop->reading;
	ssize_t records = gpf_readers_drain(loop->readers, loop->count, loop->flow.sink);
	int err = MIN(records, 0) ?: flow_step(&loop->flow);

	/* `show -f --tail` is as `tail -f`. */
	if (!err && reading->mode == GPF_READ_FOLLOW && !reading->consumes_if_free &&
	    (!records || now_ms() - loop->started_ms > CATCH_UP_MS))
		err = flow_release(&loop->flow);
	if (!err && reading->drained)
		err = reading->drained(records);
	return err ?: records;
}

static int read_all(struct loop *loop)
{
	unsigned int pause = BUSY_POLL_US;

	for (;;) {
		/* Asked first, so that what came just before the end is not missed. */
		bool waits = more_may_come(loop), stops = stop_signal;
		ssize_t records;

		take_up_new(loop);
		if (!loop->count && !waits)
			return 0;
		records = drain_once(loop);
		if (records < 0 || stops)
			return MIN(records, 0);

		drop_done(loop);
		pause = records ? BUSY_POLL_US : MIN(2 * pause, IDLE_POLL_US);
		if (!records)
			usleep(pause);
	}
}

/* The library checks a file's size before each drain, but it can shrink in the middle of one. */
static void on_bus_error(int signal)
{
	static const char message[] =
		"gpu-printf: a queue's file was cut short while it was read\n";

	(void)signal;
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_FAILURE);
}

int read_queues(struct reading *reading, struct gpf_sink *sink)
{
	struct queues *queues = &reading->queues;
	struct loop loop = { .reading = reading, .queues = queues, .started_ms = now_ms() };
	int err;

	signal(SIGBUS, on_bus_error);
	if (reading->stops_cleanly && !reading->recorder)
		catch_stops();
	err = flow_open(&loop.flow, &queues->choice, sink, !reading->recorder) ?: read_all(&loop);
	err = flow_close(&loop.flow, err);
	if (!err && !loop.found_any && reading->recorder)
		complain("the command gave no queue to record (does it print through gpu_printf?)");
	else if (!err && !loop.found_any && !stop_signal)
		queues_explain_none(queues);

	for (size_t i = 0; i < loop.count; i++)
		gpf_reader_close(loop.readers[i]);
	free(loop.readers);
	reading->stopped_by = stop_signal;
	return err;
}

static int flush_view(size_t records)
{
	return view_flush(!records);
}

int read_into_view(struct reading *reading)
{
	struct gpf_sink *sink = view_open();
	int status;

	reading->drained = flush_view;
	reading->stops_cleanly = view_holds_back() || reading->queues.choice.has_tail;
	status = view_close(sink, read_queues(reading, sink));
	status = queues_close(&reading->queues) ?: status;
	if (reading->stopped_by)
		raise(reading->stopped_by);
	return status;
}
