// SPDX-License-Identifier: MIT
/* The sink that writes text to a descriptor. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include "sink/text.h"
#include "util.h"

#define WRITE_SIZE (128 << 10) /* makes the system call cheap, and stays in the cache */
#define STDIO_PATIENCE_MS 100

struct text_sink {
	struct gpf_sink sink;
	int fd;
	struct gpf_text text;
};

/* A pipe takes a large write in pieces, so the sinks of stdout and stderr take turns. */
static pthread_mutex_t standard_output = PTHREAD_MUTEX_INITIALIZER;

static void reset_after_fork(void)
{
	pthread_mutex_init(&standard_output, NULL);
}

static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(NULL, NULL, reset_after_fork);
}

/* The thread that has locked stdout may be waiting for us, in a synchronize. */
static void flush_stdio(void)
{
	for (int i = 0; i < STDIO_PATIENCE_MS && __fpending(stdout); i++) {
		if (!ftrylockfile(stdout)) {
			fflush(stdout);
			funlockfile(stdout);
			return;
		}
		gpf_sleep(NSEC_PER_MSEC);
	}
}

static int write_text(const struct gpf_sink *sink, int fd, struct gpf_text *text)
{
	size_t length = text->length;
	int err;

	if (!length)
		return 0;
	text->length = 0;
	if (sink->options.flags & GPF_SINK_AFTER_STDIO)
		flush_stdio();
	if (fd > STDERR_FILENO)
		return gpf_write_all(fd, text->bytes, length);

	pthread_mutex_lock(&standard_output);
	err = gpf_write_all(fd, text->bytes, length);
	pthread_mutex_unlock(&standard_output);
	return err;
}

int gpf_text_sink_write(struct gpf_sink *sink, struct gpf_text *text)
{
	return write_text(sink, container_of(sink, struct text_sink, sink)->fd, text);
}

static int flush_text(struct gpf_sink *sink)
{
	return gpf_text_sink_write(sink, &container_of(sink, struct text_sink, sink)->text);
}

/* An event quotes what others wrote, such as a build log: only its line breaks are trusted. */
static void disarm(struct gpf_text *text)
{
	for (size_t i = 0; i < text->length; i++) {
		unsigned char byte = text->bytes[i];

		if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f)
			text->bytes[i] = '?';
	}
}

static int put_calls(struct gpf_sink *base, const struct gpf_calls *calls)
{
	struct text_sink *sink = container_of(base, struct text_sink, sink);
	bool aside = calls->flags & (GPF_RECORD_EVENT | GPF_RECORD_STDERR);
	int err = aside ? flush_text(base) : 0;

	for (uint32_t row = 0; row < calls->rows.count && !err;) {
		ssize_t done = gpf_format_run(calls->site->compiled, &calls->rows, row, &sink->text,
					      WRITE_SIZE);

		if (done < 0)
			return gpf_fail_memory();
		row += done;
		if (unlikely(calls->flags & GPF_RECORD_EVENT))
			disarm(&sink->text);
		if (aside || sink->text.length >= WRITE_SIZE)
			err = write_text(base, aside ? STDERR_FILENO : sink->fd, &sink->text);
	}
	return err;
}

static void free_sink(struct gpf_sink *base)
{
	free(container_of(base, struct text_sink, sink)->text.bytes);
}

static const struct gpf_sink_ops text_ops = { .put = put_calls,
					      .flush = flush_text,
					      .free = free_sink };

unsigned int gpf_text_sink_threads(const struct gpf_sink *sink)
{
	return sink->ops == &text_ops && !sink->selection ? sink->options.threads : 0;
}

/* Leave the program a quarter of its CPUs. */
static unsigned int default_threads(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return GPF_MAX_TEXT_THREADS; /* there are too many for the set */
	return (CPU_COUNT(&cpus) + 1) * 3 / 4;
}

int gpf_sink_to_fd(int fd, const struct gpf_sink_options *options, struct gpf_sink **sink)
{
	unsigned int threads;
	int err;

	if (fd < 0)
		return gpf_fail(-EBADF, "a text sink needs a descriptor");
	err = gpf_sink_new(sizeof(struct text_sink), &text_ops, options, sink);
	if (err)
		return err;

	container_of(*sink, struct text_sink, sink)->fd = fd;
	threads = (*sink)->options.threads ?: default_threads();
	(*sink)->options.threads = MIN(threads, GPF_MAX_TEXT_THREADS);
	return 0;
}
