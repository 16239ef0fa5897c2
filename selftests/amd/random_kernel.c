// SPDX-License-Identifier: MIT
/*
 * Write a kernel of random printf calls, and the text that glibc makes of them.
 *
 *	random_kernel opencl|hip CALLS STRINGS SOURCE TEXT
 *
 * With STRINGS "odd", no string's length is a multiple of 4. Only then does a buffer that started
 * as zeros say for certain where OpenCL's strings end.
 */
#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>

#include "format/values.h"

struct call {
	char format[1024];
	FILE *arguments;
	bool constant_format;
};

/* An element's type, by the length modifier that names it in a vector. */
struct element {
	const char *length;
	const char *integer;
	const char *real;
	int bits;
};

static const struct element elements[] = {
	{ "hh", "char", NULL, 8 },
	{ "h", "short", "half", 16 },
	{ "hl", "int", "float", 32 },
	{ "l", "long", "double", 64 },
};

static bool is_hip, odd_strings;
static FILE *text;

static void put_literal(FILE *stream, const char *bytes)
{
	fputc('"', stream);
	for (; *bytes; bytes++)
		fprintf(stream, isalnum(*bytes) || strchr(" %.,", *bytes) ? "%c" : "\\%03o",
			(unsigned char)*bytes);
	fputc('"', stream);
}

/* The pieces resemble escapes, separators, modifiers and conversions. */
static void random_words(char *words, uint32_t most)
{
	static const char *const pieces[] = {
		" ",	 " ",	 "x",	  "=",	",", ":", "12:4:", "\t", "\n",
		"\r",	 "\\ ",	 "\\q",	  "\"", "d", "s", "hh",	   "hl", "v4",
		"char2", "name", "value", "é",	"→", "%", "a",	   "Z",	 "0",
	};

	*words = '\0';
	for (uint32_t left = random_below(most + 1); left; left--)
		words = stpcpy(words, RANDOM_PICK(pieces));
}

static void add_literal(struct call *call)
{
	char words[64], *out = strchr(call->format, '\0');

	random_words(words, 3);
	fputs(words, text);
	for (const char *at = words; *at; at++)
		out += sprintf(out, *at == '%' ? "%%%c" : "%c", *at);
}

/* Append a width or a precision to the format, and its value to @spec, which is for glibc. */
static void add_amount(struct call *call, char *spec, const char *lead)
{
	int amount = 1 + random_below(20) - !!*lead;
	char *format = strchr(call->format, '\0');

	if (random_below(2))
		return;
	if (is_hip && !random_below(3)) {
		amount *= random_below(3) ? 1 : -1;
		sprintf(format, "%s*", lead);
		fprintf(call->arguments, ", one * %d", amount);
	} else {
		sprintf(format, "%s%d", lead, amount);
	}
	if (amount >= 0 || !*lead)
		sprintf(strchr(spec, '\0'), "%s%d", lead, amount);
}

static void add_string(struct call *call, const char *spec)
{
	char words[128];

	random_words(words, random_below(4) ? 4 : 16);
	if (odd_strings && *words && strlen(words) % 4 == 0)
		stpcpy(strchr(words, '\0'), "!");
	fprintf(text, spec, words);

	fputs(is_hip && random_below(2) ? "!one ? \"other\" : " : "", call->arguments);
	put_literal(call->arguments, words);
}

static void add_integer(struct call *call, const char *spec, const struct element *element)
{
	uint64_t value = random_integer();

	if (strchr(spec, 'c'))
		value = 1 + random_below(255);
	if (element->bits == 64)
		fprintf(text, spec, value);
	else
		fprintf(text, spec, (int)value);
	fprintf(call->arguments, "(%s)(%s%#" PRIx64 "ul)", element->integer,
		random_below(3) ? "one * " : "", value);
}

/* Never a constant: OpenCL's lowering rounds those of %f to floats. */
static void add_real(struct call *call, const char *spec, const struct element *element)
{
	union {
		double f64;
		float f32;
		uint64_t bits;
	} value = {};
	double wide = copysign(random_magnitude(), random_below(3) ? 1 : -1);

	if (element->bits == 16)
		wide = half_value(value.bits = random_below(1 << 16));
	else if (element->bits == 32)
		wide = value.f32 = wide;
	else
		value.f64 = wide;
	fprintf(text, spec, wide);

	if (is_hip)
		fprintf(call->arguments, "__builtin_bit_cast(%s, ",
			element->bits == 16 ? "_Float16" : element->real);
	else
		fprintf(call->arguments, "as_%s(", element->real);
	fprintf(call->arguments, "(%s)(one * %#" PRIx64 "ul))", element->integer, value.bits);
}

static char random_letter(const struct call *call)
{
	/* Clang 19 loses an OpenCL argument to each %F or %A, and an inline HIP string. */
	static const char letters[] = "sssdddiuuoxXcffffeeEggGaFA";
	size_t first = call->constant_format ? 0 : 3;

	return letters[first + random_below(strlen(letters) - first - (is_hip ? 0 : 2))];
}

static void add_conversion(struct call *call)
{
	static const int lengths[] = { 2, 3, 4, 8, 16 };
	char letter = random_letter(call), spec[64] = "%";
	bool real = strchr("fFeEgGaA", letter), number = !strchr("sc", letter);
	const struct element *element =
		number ? &elements[real + random_below(4 - real)] : elements;
	int lanes = number && !is_hip && !random_below(3) ? RANDOM_PICK(lengths) : 1;
	const char *length = number && !real && element->bits != 32 ? element->length : "";

	for (size_t i = 1; !random_below(3) && i < 4; i++)
		spec[i] = number ? "-+ #0"[random_below(5)] : '-';
	stpcpy(strchr(call->format, '\0'), spec);
	add_amount(call, spec, "");
	if (letter != 'c')
		add_amount(call, spec, ".");
	sprintf(strchr(spec, '\0'), "%s%c", length, letter);

	fputs(", ", call->arguments);
	if (lanes > 1) {
		sprintf(strchr(call->format, '\0'), "v%d%s%c", lanes, element->length, letter);
		fprintf(call->arguments, "(%s%d)", real ? element->real : element->integer, lanes);
	} else {
		sprintf(strchr(call->format, '\0'), "%s%c", length, letter);
	}
	for (int lane = 0; lane < lanes; lane++) {
		fputs(lane ? "," : "", text);
		fputs(lane ? ", " : "(", call->arguments);
		if (letter == 's')
			add_string(call, spec);
		else if (real)
			add_real(call, spec, element);
		else
			add_integer(call, spec, element);
	}
	fputs(")", call->arguments);
}

static void put_call(FILE *source)
{
	struct call call = { .constant_format = !is_hip || random_below(6) };
	char *arguments;
	size_t length;

	call.arguments = open_memstream(&arguments, &length);
	add_literal(&call);
	for (uint32_t left = random_below(6); left; left--) {
		add_conversion(&call);
		add_literal(&call);
	}
	fclose(call.arguments);
	stpcpy(strchr(call.format, '\0'), "\n");
	fputc('\n', text);

	fputs(call.constant_format ? "\tprintf(" : "\tprintf(!one ? \"other\" : ", source);
	put_literal(source, call.format);
	fprintf(source, "%s);\n", arguments);
	free(arguments);
}

int main(int argc, char **argv)
{
	FILE *source;

	if (argc != 6)
		errx(2, "usage: random_kernel opencl|hip CALLS any|odd SOURCE TEXT");
	is_hip = !strcmp(argv[1], "hip");
	odd_strings = !strcmp(argv[3], "odd");
	source = fopen(argv[4], "w");
	text = fopen(argv[5], "w");
	if (!source || !text)
		err(1, "cannot write");

	if (!is_hip)
		fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", source);
	fputs("kernel void k(int one, int item)\n{\n", source);
	for (uint64_t left = random_start(strtoul(argv[2], NULL, 10)); left; left--)
		put_call(source);
	fputs("}\n", source);
	return fclose(source) || fclose(text);
}
