// SPDX-License-Identifier: MIT
/*
 * Take calls as records, as a runtime with a log of its own would.
 *
 *	cc records.c $(pkg-config --cflags --libs gpuprintf)
 */
#include <err.h>
#include <stdlib.h>

#include <gpu_printf/printf.h>
#include <gpu_printf/reader.h>

static int log_record(const struct gpf_record *record, void *log)
{
	return fprintf(log, "%s: %s", record->function, record->text) < 0 ? -1 : 0;
}

int main(void)
{
	struct gpf_queue_options options = { .size = sizeof(options), .output = "none" };
	struct gpf_sink_options sink_options = { .size = sizeof(sink_options), .data = stdout };
	struct gpf_reader *reader;
	struct gpf_queue *queue;
	struct gpf_sink *sink;
	ssize_t records;

	if (gpf_queue_create(&options, &queue) ||
	    gpf_reader_open(queue, GPF_READ_CONSUME, &reader) ||
	    gpf_sink_to_callback(log_record, &sink_options, &sink))
		errx(EXIT_FAILURE, "%s", gpf_last_error());

	for (int i = 1; i <= 3; i++)
		gpu_printf_to(gpf_queue_writer(queue), "1/%d is %.3f\n", i, 1.0 / i);
	do
		records = gpf_reader_drain(reader, sink);
	while (records > 0);

	gpf_sink_free(sink);
	gpf_reader_close(reader);
	gpf_queue_close(queue);
	return records ? EXIT_FAILURE : EXIT_SUCCESS;
}
