/* SPDX-License-Identifier: MIT */
/* Seeded randomness for tests. GPF_SEED picks another seed, and GPF_ROUNDS multiplies the work. */
#ifndef GPF_SELFTESTS_RANDOM_H
#define GPF_SELFTESTS_RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static uint64_t random_state;

static inline uint64_t number_from_environment(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : 1;
}

/* Returns how many rounds to run. */
static inline uint64_t random_start(uint64_t rounds)
{
	random_state = number_from_environment("GPF_SEED");
	return rounds * number_from_environment("GPF_ROUNDS");
}

/* SplitMix64 */
static inline uint64_t random_bits(void)
{
	uint64_t bits = random_state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint32_t random_below(uint32_t limit)
{
	return random_bits() % limit;
}

#define RANDOM_PICK(array) ((array)[random_below(sizeof(array) / sizeof((array)[0]))])

#endif
