// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <gpu_printf/cuda.h>
#include <gpu_printf/writer/unit.h>

#include "cuda/device.h"
#include "cuda/units.h"
#include "util.h"

struct served_context {
	uint64_t id;
	struct gpf_queue *queue;      /* NULL if there is none to be had */
	const struct gpf_unit *units; /* those that have its handle */
	struct served_context *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct gpf_unit *units; /* newest first */
static struct served_context *contexts;

/* A copy of what this thread last launched in. */
static __thread struct served_context last;

void gpf_unit_add(struct gpf_unit *unit)
{
	pthread_mutex_lock(&mutex);
	unit->next = units;
	gpf_store_release(&units, unit);
	pthread_mutex_unlock(&mutex);
}

/* 0 if the unit has no code for this GPU, which only a launch can mind. */
static uint64_t writer_address(const struct gpf_unit *unit)
{
	bool had_error = cudaPeekAtLastError();
	void *address;

	if (!cudaGetSymbolAddress(&address, unit->writer_symbol))
		return (uintptr_t)address;
	if (!had_error)
		cudaGetLastError();
	return 0;
}

static const struct gpf_unit *any_loadable_unit(void)
{
	const struct gpf_unit *unit = gpf_load_acquire(&units);

	while (unit && !writer_address(unit))
		unit = unit->next;
	return unit;
}

static int serve_units(struct served_context *served, const struct gpf_cuda_context *context)
{
	const struct gpf_unit *unit = any_loadable_unit();
	struct gpf_device device;
	int err = 0;

	for (; unit && unit != served->units && !err; unit = unit->next) {
		uint64_t address = writer_address(unit), writer;

		if (!address)
			continue;
		/* For each unit, since each states the layout that it was compiled for. */
		err = gpf_cuda_describe(context, unit->clock_kernel, &device) ?:
			      gpf_queue_default(&device, unit->layout, &served->queue);
		if (err)
			break;
		writer = (uintptr_t)gpf_queue_writer(served->queue);
		err = gpf_cuda_copy(address, &writer, sizeof(writer));
	}
	served->units = units;
	return err;
}

static struct served_context *find_context(uint64_t id)
{
	struct served_context *served = contexts;

	while (served && served->id != id)
		served = served->next;
	return served;
}

static int serve_context(const struct gpf_cuda_context *context)
{
	struct served_context *served = find_context(context->id);
	int mode, err = 0;

	if (!served) {
		served = calloc(1, sizeof(*served));
		if (!served)
			return gpf_fail(-ENOMEM, "out of memory");
		*served = (struct served_context){ .id = context->id, .next = contexts };
		contexts = served;
	}
	if (served->units != units) {
		mode = gpf_cuda_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
		err = serve_units(served, context);
		gpf_cuda_set_capture_mode(mode);
	}
	last = *served;
	return err;
}

void gpf_cuda_before_launch(void)
{
	struct gpf_cuda_context context;
	static bool told;
	int err = gpf_cuda_make_current(&context);

	/* With no device, the launch itself has the error to give. */
	if (err == -ENODEV ||
	    (!err && context.id == last.id && last.units == gpf_load_acquire(&units)))
		return;

	pthread_mutex_lock(&mutex);
	err = err ?: serve_context(&context);
	if (err && !told)
		fprintf(stderr, "gpu_printf: %s; CUDA's own printf takes the lines instead\n",
			gpf_last_error());
	told |= err;
	pthread_mutex_unlock(&mutex);
}

struct gpf_queue *gpf_cuda_before_reset(void)
{
	struct gpf_cuda_context context;
	struct served_context *served;
	struct gpf_queue *queue = NULL;

	pthread_mutex_lock(&mutex);
	served = gpf_cuda_current(&context) ? find_context(context.id) : NULL;
	if (served) {
		queue = served->queue;
		served->queue = NULL;
	}
	pthread_mutex_unlock(&mutex);
	return queue;
}

int gpf_cuda_queue_create(const struct gpf_queue_options *options, struct gpf_queue **queue)
{
	struct gpf_queue_options ours = {};
	struct gpf_cuda_context context;
	const struct gpf_unit *unit;
	struct gpf_device device;
	int mode, err = gpf_cuda_make_current(&context);

	if (err)
		return err;
	mode = gpf_cuda_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
	unit = any_loadable_unit();
	if (options)
		memcpy(&ours, options, MIN(options->size, sizeof(ours)));
	ours.size = sizeof(ours);
	ours.device = &device;
	err = gpf_cuda_describe(&context, unit ? unit->clock_kernel : NULL, &device) ?:
		      gpf_queue_create(&ours, queue);
	gpf_cuda_set_capture_mode(mode);
	return err;
}
