// SPDX-License-Identifier: MIT
/* Writers lap a small ring while a consumer decodes it in place. See races.sh. */
#include <err.h>
#include <stdlib.h>

#include <gpu_printf/layout.h>
#include <gpu_printf/printf.h>
#include <gpu_printf/reader.h>

#include "util.h"

#define THREADS 3
#define CALLS 3000

static void *print(void *writer)
{
	for (int i = 0; i < CALLS; i++)
		gpu_printf_to(writer, "%s %d\n", "line", i);
	return NULL;
}

static int ignore(const struct gpf_record *record, void *data)
{
	(void)record;
	(void)data;
	return 0;
}

int main(void)
{
	struct gpf_queue_options options = { .size = sizeof(options),
					     .ring_size = GPF_MIN_RING,
					     .output = "none",
					     .full = GPF_FULL_WAIT };
	pthread_t threads[THREADS];
	struct gpf_reader *reader;
	struct gpf_queue *queue;
	struct gpf_sink *sink;

	if (gpf_queue_create(&options, &queue) || gpf_sink_to_callback(ignore, NULL, &sink) ||
	    gpf_reader_open(queue, GPF_READ_CONSUME, &reader))
		errx(EXIT_FAILURE, "%s", gpf_last_error());
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, print, gpf_queue_writer(queue));
	for (ssize_t left = (ssize_t)THREADS * CALLS, lines; left; left -= lines) {
		lines = gpf_reader_drain(reader, sink);
		if (lines < 0)
			errx(EXIT_FAILURE, "%s", gpf_last_error());
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	gpf_reader_close(reader);
	gpf_sink_free(sink);
	gpf_queue_close(queue);
	return EXIT_SUCCESS;
}
