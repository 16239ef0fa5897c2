// SPDX-License-Identifier: MIT
/* Run a compiled format over rows of arguments. */
#include <errno.h>
#include <stdlib.h>

#include "format/integer.h"
#include "format/load.h"
#include "format/op.h"
#include "format/real.h"

/* What the rows share is formatted once, if there are enough of them and it fits in a fold. */
#define FOLD_MIN_ROWS 6
#define FOLD_OPS 48
#define FOLD_TEXT 2048

struct fold {
	struct gpf_op ops[FOLD_OPS];
	char texts[FOLD_TEXT + GPF_SLACK];
};

/* Returns the end of the @used bytes, once there is @room after it, or NULL. */
static __attribute__((noinline, cold)) char *grow(struct gpf_text *text, size_t used, size_t room)
{
	size_t capacity = MAX(used + room, 2 * text->capacity);
	char *bytes = realloc(text->bytes, capacity);

	if (!bytes)
		return NULL;
	text->bytes = bytes;
	text->capacity = capacity;
	return bytes + used;
}

/* Kept in registers: every byte stored could be a byte of @text, for all the compiler knows. */
struct cursor {
	struct gpf_text *text; /* its length is where the row began */
	char *out;
	char *end;
};

/* False if memory ran out, which clears @cursor->out, or the row is too long already. */
GPF_INLINE bool reserve(struct cursor *cursor, size_t room)
{
	struct gpf_text *text = cursor->text;
	size_t used;

	if (likely((size_t)(cursor->end - cursor->out) >= room))
		return true;

	used = cursor->out - text->bytes;
	if (used - text->length > GPF_MAX_TEXT)
		return false;
	cursor->out = grow(text, used, room);
	cursor->end = text->bytes + text->capacity;
	return cursor->out;
}

GPF_INLINE int32_t load_star(const struct gpf_column *columns, struct gpf_operand star, size_t row)
{
	return gpf_load_integer(gpf_cell(&columns[star.column], row), star.element);
}

/* Returns whether the field was cut. */
GPF_INLINE bool resolve_stars(const struct gpf_op *op, const struct gpf_column *columns, size_t row,
			      struct gpf_field *field)
{
	*field = op->field;
	if (op->stars & GPF_STAR_WIDTH) {
		int64_t width = load_star(columns, op->width, row);

		if (width < 0)
			field->flags |= GPF_FIELD_LEFT;
		field->width = MIN(llabs(width), INT32_MAX);
	}
	if (op->stars & GPF_STAR_PRECISION)
		field->precision = load_star(columns, op->precision, row);
	return gpf_field_clamp(field);
}

static char *put_cut_marker(char *out)
{
	return mempcpy(out, GPF_CUT_MARKER, strlen(GPF_CUT_MARKER));
}

GPF_INLINE bool put_string(struct cursor *cursor, const struct gpf_field *field,
			   const struct gpf_rows *rows, const uint8_t *at)
{
	struct gpf_loaded_string string = gpf_load_string(rows, at);
	size_t most = MIN((uint32_t)field->precision, GPF_MAX_TEXT + 1);

	if (unlikely(!string.bytes))
		string = (struct gpf_loaded_string){ "(null)", most < 6 ? 0 : 6, false };
	if (unlikely(string.length >= most))
		string = (struct gpf_loaded_string){ string.bytes, most, false };
	if (!reserve(cursor, string.length + field->width + GPF_VALUE_ROOM))
		return false;

	if (field->width)
		cursor->out = gpf_put_word(cursor->out, field, (struct gpf_prefix){}, string.bytes,
					   string.length);
	else
		cursor->out = mempcpy(cursor->out, string.bytes, string.length);
	if (unlikely(string.cut))
		cursor->out = put_cut_marker(cursor->out);
	return true;
}

GPF_INLINE char *put_number(char *out, const struct gpf_op *op, const struct gpf_field *field,
			    const uint8_t *at)
{
	uint8_t element = op->value.element;

	switch (op->kind) {
	case GPF_OP_DECIMAL:
		return gpf_put_decimal(out, field, gpf_load_integer(at, element));
	case GPF_OP_HEX:
		return gpf_put_hex(out, field, gpf_load_integer(at, element));
	case GPF_OP_RADIX:
		return gpf_put_radix(out, field, gpf_load_integer(at, element));
	case GPF_OP_POINTER:
		return gpf_put_pointer(out, field, gpf_load_integer(at, element));
	case GPF_OP_CHARACTER:
		return gpf_put_character(out, field, gpf_load_integer(at, element));
	case GPF_OP_FIXED:
		return gpf_put_fixed(out, field, gpf_load_float(at, element));
	case GPF_OP_EXPONENT:
		return gpf_put_exponent(out, field, gpf_load_float(at, element));
	case GPF_OP_GENERAL:
		return gpf_put_general(out, field, gpf_load_float(at, element));
	default:
		return gpf_put_hex_float(out, field, gpf_load_float(at, element));
	}
}

/* False ends the row, as from reserve(). */
GPF_INLINE bool put_value(struct cursor *cursor, const struct gpf_op *op,
			  const struct gpf_rows *rows, size_t row)
{
	const uint8_t *at = gpf_cell(&rows->columns[op->value.column], row) + op->offset;
	const struct gpf_field *field = &op->field;
	struct gpf_field starred;
	bool cut = false;

	if (op->kind == GPF_OP_INT) {
		cursor->out = gpf_put_int(cursor->out, GPF_LOAD(uint32_t, at));
		return true;
	}
	if (op->kind == GPF_OP_UNSIGNED) {
		cursor->out = gpf_put_unsigned(cursor->out, GPF_LOAD(uint32_t, at));
		return true;
	}

	if (op->stars) {
		field = &starred;
		cut = resolve_stars(op, rows->columns, row, &starred);
		if (!reserve(cursor, gpf_field_room(field) + GPF_VALUE_ROOM))
			return false;
	}
	if (op->kind != GPF_OP_STRING)
		cursor->out = put_number(cursor->out, op, field, at);
	else if (!put_string(cursor, field, rows, at))
		return false;
	if (unlikely(cut))
		cursor->out = put_cut_marker(cursor->out);
	return true;
}

/* The marker takes the place of the last bytes, and ends the line for the next call's sake. */
static __attribute__((cold)) char *cut_row(char *start)
{
	char *out = put_cut_marker(start + GPF_MAX_TEXT - sizeof(GPF_CUT_MARKER));

	*out = '\n';
	return out + 1;
}

static ssize_t run_ops(const struct gpf_op *ops, const struct gpf_rows *rows, uint32_t first,
		       struct gpf_text *text, size_t enough)
{
	struct cursor cursor;
	size_t row = first, length;

	if (unlikely(!text->bytes) && !grow(text, 0, 4096))
		return -ENOMEM;

	cursor = (struct cursor){ text, text->bytes + text->length, text->bytes + text->capacity };
	do {
		for (const struct gpf_op *op = ops; reserve(&cursor, op->room); op++) {
			cursor.out = gpf_put_text(cursor.out, op->text, op->text_length);
			if (op->kind == GPF_OP_END || !put_value(&cursor, op, rows, row))
				break;
		}
		if (unlikely(!cursor.out))
			return -ENOMEM;

		length = cursor.out - text->bytes;
		if (unlikely(length - text->length > GPF_MAX_TEXT)) {
			cursor.out = cut_row(text->bytes + text->length);
			length = cursor.out - text->bytes;
		}
		text->length = length;
	} while (++row < rows->count && length < enough);
	return row - first;
}

static bool stars_are_shared(const struct gpf_op *op, const struct gpf_column *columns)
{
	return !((op->stars & GPF_STAR_WIDTH) && columns[op->width.column].stride) &&
	       !((op->stars & GPF_STAR_PRECISION) && columns[op->precision.column].stride);
}

static bool is_shared(const struct gpf_op *op, const struct gpf_column *columns)
{
	return op->kind != GPF_OP_END && !columns[op->value.column].stride &&
	       stars_are_shared(op, columns);
}

static void fold_stars(struct gpf_op *op, const struct gpf_column *columns)
{
	struct gpf_field field;

	if (!op->stars || !stars_are_shared(op, columns) || resolve_stars(op, columns, 0, &field))
		return;
	op->field = field;
	op->stars = 0;
}

/* Join the text of @count shared operations to that of the next, in @texts. */
static bool fold_text(struct gpf_op *folded, const struct gpf_op *ops, size_t count,
		      const struct gpf_rows *rows, struct gpf_text *scratch, struct gpf_text *texts)
{
	size_t start = scratch->length, length;
	bool done;

	memcpy(folded, ops, (count + 1) * sizeof(*ops));
	folded[count].kind = GPF_OP_END;
	done = run_ops(folded, rows, 0, scratch, 0) > 0;
	length = scratch->length - start;
	scratch->length = start;
	if (!done || length > texts->capacity - texts->length)
		return false;

	*folded = ops[count];
	folded->text = memcpy(texts->bytes + texts->length, scratch->bytes + start, length);
	folded->text_length = length;
	texts->length += length;
	return true;
}

/* Make the operations that are left once all that the rows share has become text. */
static bool fold_format(struct fold *fold, const struct gpf_op *op, const struct gpf_rows *rows,
			struct gpf_text *scratch)
{
	struct gpf_text texts = { fold->texts, 0, FOLD_TEXT };

	for (struct gpf_op *folded = fold->ops;; folded++, op++) {
		size_t shared = 0;

		while (is_shared(op + shared, rows->columns))
			shared++;
		if (!shared)
			*folded = *op;
		else if (!fold_text(folded, op, shared, rows, scratch, &texts))
			return false;
		op += shared;

		fold_stars(folded, rows->columns);
		folded->room =
			folded->text_length + gpf_field_room(&folded->field) + GPF_VALUE_ROOM;
		if (op->kind == GPF_OP_END)
			return true;
	}
}

static __attribute__((noinline)) ssize_t run_folded(const struct gpf_op *ops,
						    const struct gpf_rows *rows, uint32_t first,
						    struct gpf_text *text, size_t enough)
{
	struct fold fold;

	return run_ops(fold_format(&fold, ops, rows, text) ? fold.ops : ops, rows, first, text,
		       enough);
}

ssize_t gpf_format_run(const struct gpf_format *format, const struct gpf_rows *rows, uint32_t first,
		       struct gpf_text *text, size_t enough)
{
	if (rows->count - first >= FOLD_MIN_ROWS && format->op_count <= FOLD_OPS &&
	    enough > text->length + FOLD_TEXT)
		return run_folded(format->ops, rows, first, text, enough);
	return run_ops(format->ops, rows, first, text, enough);
}
