// SPDX-License-Identifier: MIT
/* Find the arguments of a HIP record. A string takes the room it needs, and a null one none. */
#include "stock/walk.h"

#define SEARCH_STEPS 4096

/* A search for the strings that were null. */
struct search {
	const struct gpf_stock_record *record;
	uint32_t steps;
	uint32_t best_cost;
	bool tie;
	bool is_null[GPF_MAX_ARGS];
	bool best[GPF_MAX_ARGS];
};

static uint32_t padded(uint32_t length)
{
	return (length + GPF_HIP_SLOT) & -GPF_HIP_SLOT;
}

static uint32_t text_length(const struct gpf_stock_record *record, uint32_t offset)
{
	return strnlen((const char *)record->at + offset, record->length - offset);
}

/* A number that is taken for a string tends to start with one of these. */
static bool is_odd_start(uint8_t byte)
{
	return (byte < ' ' && !strchr("\t\n\r\033", byte)) || (byte >= 0x80 && byte < 0xc2) ||
	       byte > 0xf4;
}

/* Place the arguments that fit from @offset on. Returns where they end. */
GPF_INLINE uint32_t place(struct gpf_stock_record *record, uint32_t offset, const bool *is_null,
			  bool *odd)
{
	struct gpf_stock_entry *entry = record->entry;
	uint32_t i;

	for (i = 0; i < entry->arg_count; i++) {
		struct gpf_stock_arg *arg = &entry->args[i];
		uint32_t size = GPF_HIP_SLOT;

		arg->offset = offset;
		if (is_null && is_null[i]) {
			arg->string = (struct gpf_string){ 0, GPF_STRING_NULL };
			continue;
		}
		if (arg->type == GPF_STRING) {
			arg->string = (struct gpf_string){ offset, text_length(record, offset) };
			arg->telling = arg->string.length + 1;
			size = padded(arg->string.length);
			*odd |= arg->string.length && is_odd_start(record->at[offset]);
		}
		if (size > record->length - offset)
			break;
		offset += size;
	}
	record->arg_count = i;
	return offset;
}

static void search_from(struct search *search, uint32_t index, uint32_t offset, uint32_t cost)
{
	const struct gpf_stock_record *record = search->record;
	const struct gpf_stock_entry *entry = record->entry;

	for (; index < entry->arg_count && entry->args[index].type != GPF_STRING; index++)
		offset += GPF_HIP_SLOT;
	if (offset > record->length || cost > search->best_cost || ++search->steps > SEARCH_STEPS)
		return;

	if (index == entry->arg_count) {
		if (offset < record->length)
			return;
		search->tie = cost == search->best_cost;
		search->best_cost = cost;
		if (!search->tie)
			memcpy(search->best, search->is_null, sizeof(search->best));
		return;
	}
	if (offset < record->length)
		search_from(search, index + 1, offset + padded(text_length(record, offset)),
			    cost + is_odd_start(record->at[offset]));
	search->is_null[index] = true;
	search_from(search, index + 1, offset, cost);
	search->is_null[index] = false;
}

/* Lay the record out with the null strings that make it fit exactly, if there are such. */
static void place_with_nulls(struct gpf_stock_walk *walk, struct gpf_stock_record *record)
{
	struct search search = { record, .best_cost = UINT32_MAX };
	bool odd = false;

	/* Without a budget, there are steps enough for one way through. */
	if (walk->budget <= 0)
		search.steps = SEARCH_STEPS - 2 * (record->entry->string_count + 1);
	search_from(&search, 0, GPF_HIP_HEAD, 0);
	walk->budget -= (int64_t)search.steps * (1 + record->length / 64);
	if (search.best_cost == UINT32_MAX)
		return;
	place(record, GPF_HIP_HEAD, search.best, &odd);
	record->doubtful = search.tie;
}

/* Too few arguments, or too many, can be the call's fault. Then the next record starts on time. */
static enum gpf_stock_verdict judge_misfit(const struct gpf_stock_walk *walk,
					   const struct gpf_stock_record *record, uint32_t used)
{
	const uint8_t *end = record->at + record->length;
	struct gpf_stock_record next;
	enum gpf_stock_verdict verdict;

	if (gpf_stock_identify(walk, record->at + used, &next) == GPF_STOCK_GOOD && next.entry &&
	    next.entry->hip && used < record->length)
		return GPF_STOCK_BAD_LENGTH;
	if (record->arg_count < record->entry->arg_count && walk->fill &&
	    gpf_stock_has_fill(walk, record->at + used, record->length - used))
		return GPF_STOCK_UNWRITTEN;
	if (end == walk->end)
		return GPF_STOCK_GOOD;

	verdict = gpf_stock_identify(walk, end, &next);
	if (verdict == GPF_STOCK_GOOD || (verdict == GPF_STOCK_HOLE && next.head))
		return GPF_STOCK_GOOD;
	/* Surplus arguments are not printed, so the line is right whatever comes next. */
	return record->arg_count == record->entry->arg_count && used < record->length &&
			       verdict != GPF_STOCK_BAD_LENGTH ?
		       GPF_STOCK_GOOD :
		       GPF_STOCK_BAD_LENGTH;
}

static enum gpf_stock_verdict find_inline(const struct gpf_stock_walk *walk,
					  struct gpf_stock_record *record, uint32_t *offset)
{
	uint32_t room = MIN(record->length - 4, GPF_STOCK_MAX_ENTRY);
	const char *text = (const char *)record->at + 4;
	struct gpf_span format = { text, strnlen(text, room) };

	if (walk->fill && gpf_stock_has_fill(walk, record->at + 4, format.length))
		return GPF_STOCK_UNWRITTEN;
	if (format.length == room)
		return GPF_STOCK_BAD_TEXT;

	*offset = 4 + padded(format.length);
	record->entry = gpf_stock_table_inline(walk->table, format);
	return record->entry ? GPF_STOCK_GOOD : GPF_STOCK_NO_MEMORY;
}

enum gpf_stock_verdict gpf_stock_lay_out_hip(struct gpf_stock_walk *walk,
					     struct gpf_stock_record *record)
{
	enum gpf_stock_verdict verdict = GPF_STOCK_GOOD;
	uint32_t used = GPF_HIP_HEAD;
	bool odd = false, fits;

	if (!record->entry) {
		record->alone = true;
		verdict = find_inline(walk, record, &used);
	}
	if (verdict != GPF_STOCK_GOOD)
		return verdict;

	used = place(record, used, NULL, &odd);
	fits = record->arg_count == record->entry->arg_count;
	record->misfit = !fits || used != record->length;
	if (unlikely(record->misfit))
		verdict = judge_misfit(walk, record, used);
	if (unlikely(!fits || odd) && record->entry->string_count && verdict == GPF_STOCK_GOOD)
		place_with_nulls(walk, record);
	record->alone |= !fits || odd;
	return verdict;
}
