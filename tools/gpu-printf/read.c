// SPDX-License-Identifier: MIT
/* The loop of `show` and `drain`: read the chosen queues, and take up new ones as they appear. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "queues.h"

#define BUSY_POLL_US 50
#define IDLE_POLL_US 3000
#define SCAN_PERIOD_MS 20

struct reading {
	struct queues *queues;
	enum gpf_reader_mode mode;
	struct gpf_reader **readers; /* one for each open queue */
	size_t count;
	bool found_any;
	uint64_t scanned_ms;
};

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void drop_queue(struct reading *reading, size_t index)
{
	struct queues *queues = reading->queues;

	gpf_queue_close(queues->open[index].queue);
	for (queues->count--; index < queues->count; index++)
		queues->open[index] = queues->open[index + 1];
}

static void take_up_new(struct reading *reading)
{
	struct queues *queues = reading->queues;

	queues_scan(queues);
	reading->scanned_ms = now_ms();
	reading->readers = resize(reading->readers, queues->count + 1, sizeof(struct gpf_reader *));
	while (reading->count < queues->count) {
		reading->found_any = true;
		if (!gpf_reader_open(queues->open[reading->count].queue, reading->mode,
				     &reading->readers[reading->count])) {
			reading->count++;
			continue;
		}
		complain("%s", gpf_last_error());
		queues->failed = true;
		drop_queue(reading, reading->count);
	}
}

static void drop_done(struct reading *reading)
{
	size_t kept = 0;

	for (size_t i = 0; i < reading->count; i++) {
		if (gpf_reader_done(reading->readers[i])) {
			gpf_reader_close(reading->readers[i]);
			drop_queue(reading, kept);
		} else {
			reading->readers[kept++] = reading->readers[i];
		}
	}
	reading->count = kept;
}

/* A zombie has made its last queue. */
static bool is_running(pid_t pid)
{
	char path[32], target;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return readlink(path, &target, 1) > 0;
}

static bool more_may_come(const struct reading *reading)
{
	const struct queues *queues = reading->queues;

	if (reading->mode == GPF_READ_SNAPSHOT || queues->id_count || queues->failed)
		return false;
	if (queues->pid)
		return is_running(queues->pid);
	return reading->mode == GPF_READ_FOLLOW;
}

static int read_all(struct reading *reading, struct gpf_sink *sink)
{
	unsigned int pause = BUSY_POLL_US;

	for (;;) {
		ssize_t lines;

		if (!reading->count) {
			/* Asked first, so that a queue made just before the end is not missed. */
			bool waits = more_may_come(reading);

			if (reading->mode != GPF_READ_SNAPSHOT || !reading->found_any)
				take_up_new(reading);
			if (!reading->count && !waits)
				return 0;
		} else if (reading->mode != GPF_READ_SNAPSHOT &&
			   now_ms() - reading->scanned_ms >= SCAN_PERIOD_MS) {
			take_up_new(reading);
		}

		lines = gpf_readers_drain(reading->readers, reading->count, sink);
		if (lines < 0)
			return lines;
		drop_done(reading);
		pause = lines ? BUSY_POLL_US : MIN(2 * pause, IDLE_POLL_US);
		if (!lines)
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

int queues_read(struct queues *queues, enum gpf_reader_mode mode)
{
	struct reading reading = { .queues = queues, .mode = mode };
	struct gpf_sink *sink = NULL;
	int err;

	signal(SIGBUS, on_bus_error);
	signal(SIGPIPE, SIG_IGN);
	err = gpf_sink_to_fd(STDOUT_FILENO, NULL, &sink) ?: read_all(&reading, sink);
	if (err && err != -EPIPE)
		queues->failed = complain("%s", gpf_last_error());
	else if (!reading.found_any && queues->pid && !queues->failed)
		queues->failed = complain(
			"pid %d has no queue (a clean exit removes it, unless GPU_PRINTF_KEEP=1)",
			queues->pid);
	else if (!reading.found_any && !queues->failed)
		complain("you have no queues");

	for (size_t i = 0; i < reading.count; i++)
		gpf_reader_close(reading.readers[i]);
	free(reading.readers);
	gpf_sink_free(sink);
	return queues_close(queues);
}
