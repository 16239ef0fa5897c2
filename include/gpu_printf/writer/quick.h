/* SPDX-License-Identifier: MIT */
/*
 * A short cut past write.h for the usual call: a few numbers, a known site, and room to spare. It
 * makes the same frame in the same steps, from registers and with no loop, and works on the header
 * while the counters' answers are on their way. A target that takes it adds three primitives:
 *
 *   gpf_lanes_agree	whether the lanes, which all call it, bring the same 64 bits
 *   gpf_state_recall	a load that may come from a cache, of a word that is set once
 *   GPF_UNROLLED	put before a loop: leave none
 */
#ifndef GPU_PRINTF_WRITER_QUICK_H
#define GPU_PRINTF_WRITER_QUICK_H

#include <gpu_printf/writer/write.h>

#define GPF_QUICK_ARGS 6u
#define GPF_HEADER_PAIRS 8u

struct gpf_numbers {
	gpf_u64 values[GPF_QUICK_ARGS];
	gpf_u32 widths; /* four bits a value, the first lowest: its bytes, or 0 after the last */
};

union gpf_header {
	struct gpf_frame frame;
	gpf_u64 pairs[GPF_HEADER_PAIRS];
};

/* Returns false if the call is not of that kind. */
GPF_INLINE bool gpf_take_numbers(struct gpf_numbers *numbers, const struct gpf_call *call,
				 const struct gpf_arg *args)
{
	if (call->flags || call->arg_count > GPF_QUICK_ARGS)
		return false;
	numbers->widths = 0;
	GPF_UNROLLED
	for (gpf_u32 i = 0; i < GPF_QUICK_ARGS; i++) {
		if (i >= call->arg_count)
			continue;
		numbers->values[i] = (gpf_u64)args[i].word[1] << 32 | args[i].word[0];
		numbers->widths |= GPF_VALUE_BYTES(args[i].type) << 4 * i;
	}
	return true;
}

GPF_INLINE gpf_u32 gpf_number_width(const struct gpf_numbers *numbers, gpf_u32 index)
{
	return numbers->widths >> 4 * index & 15;
}

GPF_INLINE void gpf_plan_numbers(struct gpf_plan *plan, const struct gpf_numbers *numbers,
				 const struct gpf_team *team)
{
	GPF_UNROLLED
	for (gpf_u32 i = 0; i < GPF_QUICK_ARGS && gpf_number_width(numbers, i); i++) {
		bool is_shared = gpf_lanes_agree(team->lanes, numbers->values[i]);

		plan->shared |= (gpf_u32)is_shared << i;
		plan->end += gpf_number_width(numbers, i) * (is_shared ? 1 : team->count);
	}
}

GPF_INLINE void gpf_put_numbers(struct gpf_target *target, const struct gpf_plan *plan,
				const struct gpf_numbers *numbers, const struct gpf_team *team)
{
	gpf_u32 column = plan->columns;

	GPF_UNROLLED
	for (gpf_u32 i = 0; i < GPF_QUICK_ARGS && gpf_number_width(numbers, i); i++) {
		gpf_u32 width = gpf_number_width(numbers, i), offset = column + team->rank * width;
		gpf_u32 values = plan->shared >> i & 1 ? 1 : team->count;
		gpf_u32 words[] = { (gpf_u32)numbers->values[i],
				    (gpf_u32)(numbers->values[i] >> 32) };

		if (team->rank < values)
			gpf_put_value(target, offset, words, width);
		column += values * width;
	}
}

GPF_INLINE gpf_u32 gpf_sum_header(const union gpf_header *header)
{
	gpf_u32 checksum = 0;

	GPF_UNROLLED
	for (gpf_u32 i = 1; i < GPF_HEADER_PAIRS; i++)
		checksum += gpf_checksum_term(8 * i, (gpf_u32)header->pairs[i]) +
			    gpf_checksum_term(8 * i + 4, (gpf_u32)(header->pairs[i] >> 32));
	return checksum;
}

GPF_INLINE void gpf_store_header(const struct gpf_target *target, const union gpf_header *header)
{
	GPF_UNROLLED
	for (gpf_u32 i = 1; i < GPF_HEADER_PAIRS; i++)
		gpf_host_store((GPF_GLOBAL gpf_u64 *)gpf_address_in(target, 8 * i),
			       header->pairs[i]);
}

GPF_INLINE gpf_u32 gpf_site_in(gpf_u64 slot, gpf_u64 key)
{
	return (slot ^ key) <= GPF_SLOT_OFFSET ? (gpf_u32)(slot & GPF_SLOT_OFFSET) : 0;
}

/* @key is from gpf_site_key(). Returns false, in all of @lanes, to leave it to gpf_write(). */
GPF_INLINE bool gpf_write_quickly(GPF_GLOBAL struct gpf_writer *writer, gpf_u64 key,
				  const struct gpf_numbers *numbers, gpf_lanes lanes)
{
	GPF_GLOBAL gpf_u64 *slot = &writer->site_slots[gpf_first_slot(key)];
	gpf_u64 recalled = gpf_state_recall(slot);
	struct gpf_target frame = { writer->ring, writer->ring_mask, 0, 0 };
	struct gpf_plan plan = { 0, sizeof(struct gpf_frame), 0, sizeof(struct gpf_frame), 0 };
	bool is_usual = (writer->policy != GPF_POLICY_OVERWRITE) & !writer->only.is_set;
	gpf_u64 admitted = 0, limit = 0, position = 0;
	struct gpf_team team = gpf_team_of(lanes);
	union gpf_header header;
	struct gpf_stamp stamp;
	gpf_u32 size;

	if (!gpf_lanes_agree(lanes, key ^ (gpf_u64)writer))
		return false;
	gpf_plan_numbers(&plan, numbers, &team);
	size = gpf_frame_size(&plan);
	plan.site = gpf_site_in(recalled, key) ?: gpf_site_in(gpf_state_peek(slot), key);
	if (gpf_ballot(lanes, !plan.site || !is_usual))
		return false;

	if (!team.rank) {
		limit = gpf_state_peek(&writer->limit);
		admitted = gpf_state_add(&writer->admitted, size);
	}
	gpf_locate(&header.frame);
	header.frame.size = size;
	header.frame.site = plan.site;
	header.frame.lanes = lanes;
	header.frame.shared = plan.shared;
	header.frame.flags = 0;
	if (gpf_ballot(lanes, !team.rank && admitted + writer->max_frame > limit)) {
		if (!team.rank)
			gpf_state_add(&writer->admitted, -(gpf_u64)size);
		return false;
	}

	stamp = gpf_stamp_of(writer);
	if (!team.rank) {
		position = gpf_state_add(&writer->head, size);
		frame.checksum = gpf_sum_header(&header);
	}
	position = gpf_read_lane64(lanes, position, team.leader);
	frame.start = (gpf_u32)position & frame.mask;
	if (!team.rank) {
		gpf_begin_frame(&stamp, &frame, position, &plan);
		gpf_store_header(&frame, &header);
	}
	gpf_put_numbers(&frame, &plan, numbers, &team);
	gpf_seal_frame(&stamp, &frame, position, &team);
	return true;
}

#endif
