/* SPDX-License-Identifier: MIT */
/* What the libFuzzer targets share. */
#ifndef GPF_SELFTESTS_FUZZ_H
#define GPF_SELFTESTS_FUZZ_H

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <gpu_printf/amd.h>

#include "util.h"

/* An input with several parts has this between them, so that a mutation can resize any one. */
#define FUZZ_SEPARATOR "<part>"

struct part {
	uint8_t *bytes;
	size_t size;
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Each part is an allocation of its exact size. Those that the input lacks are empty. */
void fuzz_split(const uint8_t *bytes, size_t size, struct part *parts, size_t count);
void fuzz_free(struct part *parts, size_t count);

/* A file with these bytes, to be read from its start. */
int fuzz_file(const void *bytes, size_t size);

/* Have @decode fill a callback sink, and perhaps another kind. */
void fuzz_sinks(void (*decode)(struct gpf_sink *sink, void *data), void *data);

/* Read a code object, or whatever holds some, and use all that it gives. */
void fuzz_code(const void *bytes, size_t size);

#endif
