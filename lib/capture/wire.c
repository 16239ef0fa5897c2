// SPDX-License-Identifier: MIT
#include <string.h>

#include "capture/wire.h"
#include "format/load.h"

#define MAX_PAIRED_WIDTH 28 /* two, and the 7 bits that may be held, fit one store */

uint64_t gpf_chunk_checksum(const uint8_t *bytes, size_t length)
{
	uint32_t sum = length, sum_of_sums = 0, word;

	for (; length >= sizeof(word); length -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		sum += word;
		sum_of_sums += sum;
	}
	word = 0;
	memcpy(&word, bytes, length);
	sum += word;
	return (uint64_t)(sum_of_sums + sum) << 32 | sum;
}

struct bit_writer {
	uint8_t *at;
	uint64_t bits;
	uint32_t held;
};

static inline void put_bits(struct bit_writer *writer, uint64_t bits, uint32_t count)
{
	writer->bits |= bits << writer->held;
	writer->held += count;
	memcpy(writer->at, &writer->bits, sizeof(writer->bits));
	writer->at += writer->held / 8;
	writer->bits >>= writer->held & ~7;
	writer->held %= 8;
}

/* Two at a time, since each store waits for the one before. */
static uint8_t *put_excesses(uint8_t *at, const uint32_t *differences, uint32_t count,
			     uint32_t least, uint32_t width)
{
	struct bit_writer writer = { .at = at };
	uint32_t i = 0;

	for (; i + 1 < count; i += 2) {
		uint64_t pair =
			(uint64_t)(differences[i + 1] - least) << width | (differences[i] - least);

		if (width == 32)
			writer.at = mempcpy(writer.at, &pair, sizeof(pair));
		else
			put_bits(&writer, pair, 2 * width);
	}
	if (i < count)
		put_bits(&writer, differences[i] - least, width);
	return writer.at + !!writer.held;
}

uint8_t *gpf_strand_pack(uint8_t *at, uint32_t first, struct gpf_column words, uint32_t count)
{
	uint32_t differences[GPF_CALL_ROWS], previous = first, width;
	int32_t least = INT32_MAX, most = INT32_MIN;

#pragma GCC unroll 4
	for (uint32_t row = 1; row < count; row++) {
		uint32_t value = GPF_LOAD(uint32_t, gpf_cell(&words, row));
		int32_t difference = value - previous;

		differences[row - 1] = difference;
		least = MIN(least, difference);
		most = MAX(most, difference);
		previous = value;
	}
	if (count < 2 || (!least && !most))
		return at;

	width = least == most ? 0 : 32 - __builtin_clz((uint32_t)most - least);
	if (width > MAX_PAIRED_WIDTH)
		width = 32;
	at = gpf_put_varint(at, gpf_zigzag(least) << GPF_WIDTH_BITS | width);
	return width ? put_excesses(at, differences, count - 1, least, width) : at;
}

void gpf_strand_unpack(const struct gpf_strand *strand, uint32_t count, uint32_t *values,
		       size_t stride)
{
	uint32_t value = strand->first, step = strand->step, width = strand->width;
	uint64_t mask = (1ull << width) - 1, bits = 0;

	*values = value;
	for (uint32_t row = 1, bit = 0; row < count; row++, bit += width) {
		if (width)
			memcpy(&bits, strand->bits + bit / 8, sizeof(bits));
		value += step + (bits >> bit % 8 & mask);
		values[row * stride] = value;
	}
}
