// SPDX-License-Identifier: MIT
#include <string.h>

#include "capture/wire.h"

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

uint8_t *gpf_strand_pack(uint8_t *at, const uint32_t *values, uint32_t count)
{
	int32_t least = INT32_MAX, most = INT32_MIN;
	uint32_t width, held = 0;
	uint64_t bits = 0;

	for (uint32_t row = 1; row < count; row++) {
		int32_t difference = values[row] - values[row - 1];

		least = MIN(least, difference);
		most = MAX(most, difference);
	}
	if (!least && !most)
		return at;

	width = least == most ? 0 : 32 - __builtin_clz((uint32_t)most - least);
	at = gpf_put_varint(at, gpf_zigzag(least) << GPF_WIDTH_BITS | width);
	for (uint32_t row = 1; width && row < count; row++) {
		bits |= (uint64_t)(values[row] - values[row - 1] - least) << held;
		held += width;
		memcpy(at, &bits, sizeof(bits));
		at += held / 8;
		bits >>= held & ~7;
		held %= 8;
	}
	return at + !!held;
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
