/* SPDX-License-Identifier: MIT */
/* A small queue of host threads with a consumer, and a sink that keeps what it is given. */
#ifndef GPF_SELFTESTS_CORE_FIXTURE_H
#define GPF_SELFTESTS_CORE_FIXTURE_H

#include <err.h>

#include <kselftest_harness.h>

#include <gpu_printf/layout.h>
#include <gpu_printf/printf.h>
#include <gpu_printf/reader.h>

struct heard {
	char *text;
	size_t length;
	FILE *stream;
	uint64_t lines;
	uint64_t refuse_at; /* the sink fails once, at this line, counted from 1 */
	uint64_t lost;
	unsigned int notes;
	char note[512]; /* the last */
};

static inline int hear_record(const struct gpf_record *record, void *data)
{
	struct heard *heard = data;

	if (heard->lines + 1 == heard->refuse_at) {
		heard->refuse_at = 0;
		return -ECANCELED;
	}
	heard->lines++;
	fwrite(record->text, 1, record->length, heard->stream);
	return 0;
}

static inline void hear_note(const struct gpf_note *note, void *data)
{
	struct heard *heard = data;

	heard->notes++;
	heard->lost += note->lines;
	snprintf(heard->note, sizeof(heard->note), "%s", note->text);
}

struct rig {
	struct gpf_queue *queue;
	struct gpf_writer *writer;
	struct gpf_reader *reader;
	struct gpf_sink *sink;
	struct heard heard;
};

static inline void must(long result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", gpf_last_error());
}

static inline void rig_open(struct rig *rig, uint64_t ring_size, enum gpf_full full)
{
	struct gpf_queue_options options = {
		.size = sizeof(options), .ring_size = ring_size, .output = "none", .full = full
	};
	struct gpf_sink_options sink = { .size = sizeof(sink),
					 .note = hear_note,
					 .data = &rig->heard };

	*rig = (struct rig){};
	rig->heard.stream = open_memstream(&rig->heard.text, &rig->heard.length);
	must(gpf_queue_create(&options, &rig->queue));
	must(gpf_reader_open(rig->queue, GPF_READ_CONSUME, &rig->reader));
	must(gpf_sink_to_callback(hear_record, &sink, &rig->sink));
	rig->writer = gpf_queue_writer(rig->queue);
}

static inline void drain_all(struct gpf_reader *reader, struct gpf_sink *sink)
{
	ssize_t lines;

	while ((lines = gpf_reader_drain(reader, sink)))
		must(lines);
}

/* Returns the text that @reader gives now, which lasts until the next call. */
static inline const char *rig_read(struct rig *rig, struct gpf_reader *reader)
{
	must(fseek(rig->heard.stream, 0, SEEK_SET));
	drain_all(reader, rig->sink);
	fputc('\0', rig->heard.stream);
	fflush(rig->heard.stream);
	return rig->heard.text;
}

static inline const char *rig_drain(struct rig *rig)
{
	return rig_read(rig, rig->reader);
}

static inline const char *rig_snapshot(struct rig *rig)
{
	struct gpf_reader *reader;
	const char *text;

	must(gpf_reader_open(rig->queue, GPF_READ_SNAPSHOT, &reader));
	text = rig_read(rig, reader);
	gpf_reader_close(reader);
	return text;
}

static inline void rig_close(struct rig *rig)
{
	gpf_reader_close(rig->reader);
	gpf_sink_free(rig->sink);
	gpf_queue_close(rig->queue);
	fclose(rig->heard.stream);
	free(rig->heard.text);
}

#define FIXTURE_RIG(name)                                          \
	FIXTURE(name)                                              \
	{                                                          \
		struct rig rig;                                    \
	};                                                         \
	FIXTURE_SETUP(name)                                        \
	{                                                          \
		rig_open(&self->rig, GPF_MIN_RING, GPF_FULL_DROP); \
	}                                                          \
	FIXTURE_TEARDOWN(name)                                     \
	{                                                          \
		rig_close(&self->rig);                             \
	}

#endif
