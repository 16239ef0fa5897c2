// SPDX-License-Identifier: MIT
/* Every byte of every frame comes through here, which can cost more than formatting it does. */
#include "reader/frame.h"
#include "util.h"

#define SEAL_SIZE ((uint32_t)sizeof(uint64_t))

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define PREFETCH_BYTES 2048
#define VECTOR ((uint32_t)sizeof(__m256i))

/* gpf_checksum_term() of eight words, to which their offsets' part has been added. */
AVX2 static inline __v8su eight_terms(__v8su mixed)
{
	__m256i factor = _mm256_set1_epi64x(GPF_CHECKSUM_FACTOR);
	__m256 even = (__m256)_mm256_mul_epu32((__m256i)mixed, factor);
	__m256 odd = (__m256)_mm256_mul_epu32(_mm256_srli_epi64((__m256i)mixed, 32), factor);

	return (__v8su)_mm256_shuffle_ps(even, odd, 0x88) ^
	       (__v8su)_mm256_shuffle_ps(even, odd, 0xdd);
}

AVX2 static inline __v8su eight_words(const uint8_t *at)
{
	return (__v8su)_mm256_loadu_si256((const void *)at);
}

AVX2 static uint32_t sum_with_avx2(const uint8_t *bytes, uint32_t size)
{
	const __v8su places = { 0, 4, 8, 12, 16, 20, 24, 28 };
	__v8su steps = (places + SEAL_SIZE) * GPF_CHECKSUM_STEP, sums = {}, last;
	uint32_t done = SEAL_SIZE;
	__m128i sum;

	for (; size - done > VECTOR; done += VECTOR, steps += VECTOR * GPF_CHECKSUM_STEP) {
		/* This is the first touch of what a device wrote, and the next frames follow it. */
		__builtin_prefetch(bytes + done + PREFETCH_BYTES);
		sums += eight_terms(eight_words(bytes + done) + steps);
	}

	/* The last eight overlap those before them, and the term of a zero is zero. */
	last = eight_words(bytes + size - VECTOR) + steps +
	       (size - VECTOR - done) * GPF_CHECKSUM_STEP;
	sums += eight_terms(last & (__v8su)((__v8si)places >= (int)(done + VECTOR - size)));

	sum = _mm_add_epi32(_mm256_castsi256_si128((__m256i)sums),
			    _mm256_extracti128_si256((__m256i)sums, 1));
	sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
	return (uint32_t)_mm_cvtsi128_si32(sum) + _mm_extract_epi32(sum, 1);
}

#endif

static uint32_t sum_frame(const uint8_t *bytes, uint32_t size)
{
	const uint32_t *words = (const uint32_t *)bytes;
	uint32_t checksum = 0;

#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return sum_with_avx2(bytes, size);
#endif
	for (uint32_t i = SEAL_SIZE / 4; i < size / 4; i++)
		checksum += gpf_checksum_term(4 * i, words[i]);
	return checksum;
}

bool gpf_frame_is_whole(const uint8_t *bytes, uint32_t size, uint64_t key, uint64_t position)
{
	uint64_t seal;

	memcpy(&seal, bytes, sizeof(seal));
	return seal == gpf_seal(key, position, sum_frame(bytes, size));
}
