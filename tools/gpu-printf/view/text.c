// SPDX-License-Identifier: MIT
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "../command.h"
#include "text.h"

#define LAST_CONTROL 0x9f

void text_add(struct text *text, const char *bytes, size_t length)
{
	if (!length)
		return;
	if (length > text->capacity - text->length) {
		text->capacity = text->length + text->length / 2 + length;
		text->bytes = resize(text->bytes, text->capacity, 1);
	}
	memcpy(text->bytes + text->length, bytes, length);
	text->length += length;
}

void text_add_number(struct text *text, uint64_t number)
{
	char digits[20], *end = digits + sizeof(digits), *at = end;

	do
		*--at = '0' + number % 10;
	while (number /= 10);
	text_add(text, at, end - at);
}

/* The length of the UTF-8 character at @bytes, or 0 if it is none, or a control. */
static size_t measure_character(const char *bytes, size_t length)
{
	static locale_t utf8;
	locale_t before;
	wchar_t code;

	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	length = mbrtowc(&code, bytes, length, &(mbstate_t){});
	uselocale(before);
	return length <= 4 && code > LAST_CONTROL ? length : 0;
}

static size_t measure_harmless(const char *bytes, size_t length, bool keeps_lines)
{
	size_t done = 0;

	for (size_t step = 1; step && done < length; done += step) {
		unsigned char byte = bytes[done];

		if (byte > 0x7f)
			step = measure_character(bytes + done, length - done);
		else
			step = (byte >= ' ' && byte != 0x7f) ||
			       (keeps_lines && (byte == '\n' || byte == '\t'));
	}
	return done;
}

void text_add_escaped(struct text *text, const char *bytes, size_t length, bool keeps_lines)
{
	for (size_t done = 0; done < length; done++) {
		size_t harmless = measure_harmless(bytes + done, length - done, keeps_lines);
		char escape[sizeof("\\xNN")];

		text_add(text, bytes + done, harmless);
		done += harmless;
		if (done < length)
			text_add(text, escape, sprintf(escape, "\\x%02x", (uint8_t)bytes[done]));
	}
}

void text_write(struct text *text, FILE *stream)
{
	if (text->length)
		fwrite_unlocked(text->bytes, 1, text->length, stream);
	text->length = 0;
}
