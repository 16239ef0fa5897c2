/* SPDX-License-Identifier: MIT */
/* Text that is put together in memory. */
#ifndef GPU_PRINTF_TEXT_H
#define GPU_PRINTF_TEXT_H

#include <locale.h>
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

void text_grow(struct text *text, size_t more);

static inline void text_add(struct text *text, const char *bytes, size_t length)
{
	if (!length)
		return;
	if (length > text->capacity - text->length)
		text_grow(text, length);
	memcpy(text->bytes + text->length, bytes, length);
	text->length += length;
}

void text_add_number(struct text *text, uint64_t number);

/* NULL if the system has none. Then only ASCII counts as characters. */
locale_t utf8_locale(void);

/* The length of the UTF-8 character at @bytes, or 0 if it is none. */
size_t measure_character(const char *bytes, size_t length, wchar_t *code);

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
