// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <wchar.h>

#include "../command.h"
#include "text.h"

#define DELETE 0x7f
#define LAST_CONTROL 0x9f
#define LAST_UNICODE 0x10ffff

void text_grow(struct text *text, size_t more)
{
	text->capacity = text->length + text->length / 2 + more;
	text->bytes = resize(text->bytes, text->capacity, 1);
}

void text_add_number(struct text *text, uint64_t number)
{
	char digits[20], *end = digits + sizeof(digits), *at = end;

	do
		*--at = '0' + number % 10;
	while (number /= 10);
	text_add(text, at, end - at);
}

locale_t utf8_locale(void)
{
	static locale_t utf8;

	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return utf8;
}

size_t measure_character(const char *bytes, size_t length, wchar_t *code)
{
	locale_t before;

	*code = (unsigned char)*bytes;
	if (*code < 0x80)
		return 1;
	before = uselocale(utf8_locale());
	length = mbrtowc(code, bytes, length, &(mbstate_t){});
	uselocale(before);
	return length <= 4 && *code <= LAST_UNICODE ? length : 0;
}

static size_t measure_harmless(const char *bytes, size_t length, bool keeps_lines)
{
	size_t done = 0;

	for (size_t step = 1; step && done < length; done += step) {
		wchar_t code;

		step = measure_character(bytes + done, length - done, &code);
		if (code < ' ' ? !keeps_lines || (code != '\n' && code != '\t') :
				 code >= DELETE && code <= LAST_CONTROL)
			step = 0;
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
