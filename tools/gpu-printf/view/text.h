/* SPDX-License-Identifier: MIT */
/* Text that is put together in memory. */
#ifndef GPU_PRINTF_TEXT_H
#define GPU_PRINTF_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Zeroed is empty. It is not terminated. */
struct text {
	char *bytes;
	size_t length;
	size_t capacity;
};

void text_add(struct text *text, const char *bytes, size_t length);
void text_add_number(struct text *text, uint64_t number);

/* What a terminal could take for a command becomes \xNN. Line breaks pass with @keeps_lines. */
void text_add_escaped(struct text *text, const char *bytes, size_t length, bool keeps_lines);

static inline void text_add_string(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}

/* Whether its last line has begun, and has not ended. */
static inline bool text_is_open(const struct text *text)
{
	return text->length && text->bytes[text->length - 1] != '\n';
}

/* Write it, and empty it. */
void text_write(struct text *text, FILE *stream);

#endif
