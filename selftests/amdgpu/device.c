// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdio.h>
#include <string.h>

#include <gpu_printf/reader.h>

#include "amdgpu/device.h"

int create_queue(const struct gpf_device *device, struct gpf_queue **queue)
{
	const struct gpf_queue_options options = {
		.size = sizeof(options),
		.ring_size = GPF_MIN_RING,
		.output = "none",
		.full = GPF_FULL_DROP,
		.device = device,
	};

	return gpf_queue_create(&options, queue);
}

static void *reach(uint64_t address, uint64_t length)
{
	void *bytes = standin_reach(address, length);

	if (!bytes)
		errx(1, "the GPU cannot reach %lu bytes at %#lx", length, address);
	return bytes;
}

static const struct gpf_writer *state_of(struct gpf_queue *queue)
{
	return reach((uintptr_t)gpf_queue_writer(queue), sizeof(struct gpf_writer));
}

const struct standin_buffer *state_buffer(struct gpf_queue *queue)
{
	return standin_find((uintptr_t)gpf_queue_writer(queue));
}

const struct standin_buffer *queue_buffer(struct gpf_queue *queue)
{
	return standin_find(state_of(queue)->control);
}

struct gpf_writer *writer_at(uint64_t handle)
{
	static struct gpf_writer writer;
	const struct gpf_writer *state = reach(handle, sizeof(writer));

	if (writer.key == state->key)
		return &writer;
	writer = *state;
	writer.control = (uintptr_t)reach(writer.control, GPF_SITES_END);
	writer.ring = (uintptr_t)reach(writer.ring, writer.ring_mask + 1);
	return &writer;
}

struct gpf_writer *writer_on_gpu(struct gpf_queue *queue)
{
	return writer_at((uintptr_t)gpf_queue_writer(queue));
}

static int put_text(const struct gpf_record *record, void *stream)
{
	return fputs(record->text, stream) < 0;
}

const char *text_of(struct gpf_queue *queue)
{
	static char text[4096];
	FILE *stream = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");
	const struct gpf_sink_options options = { .size = sizeof(options), .data = stream };
	struct gpf_reader *reader;
	struct gpf_sink *sink;

	if (gpf_sink_to_callback(put_text, &options, &sink) ||
	    gpf_reader_open(queue, GPF_READ_SNAPSHOT, &reader) ||
	    gpf_reader_drain(reader, sink) < 0)
		errx(1, "%s", gpf_last_error());
	gpf_reader_close(reader);
	gpf_sink_free(sink);
	fclose(stream);
	return text;
}

const char *device_of(struct gpf_queue *queue)
{
	static struct gpf_queue_info info = { .size = sizeof(info) };

	return gpf_queue_describe(queue, &info) ? gpf_last_error() : info.origin.device;
}
