/* SPDX-License-Identifier: MIT */
/* Random numbers that are hard to print. */
#ifndef GPF_SELFTESTS_VALUES_H
#define GPF_SELFTESTS_VALUES_H

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

static inline uint64_t random_integer(void)
{
	uint64_t value = random_bits() >> random_below(64);

	switch (random_below(6)) {
	case 0:
		return (uint64_t)pow(10, random_below(20)) + random_below(3) - 1;
	case 1:
		return (1ull << random_below(64)) + random_below(3) - 1;
	case 2:
		return -value;
	default:
		return value;
	}
}

static inline double random_magnitude(void)
{
	static const double special[] = { 0, INFINITY, NAN, 0x1p-1074, 0x1p-1022, __DBL_MAX__, 1 };
	uint64_t bits = random_bits();
	char text[64];
	double value;

	switch (random_below(8)) {
	case 0:
		return RANDOM_PICK(special);
	case 1:
		memcpy(&value, &bits, sizeof(value));
		return value;
	case 2: /* exact ties */
		return ldexp(bits >> random_below(64), -(int)random_below(24));
	case 3: /* near ties */
		snprintf(text, sizeof(text), "%lu5e%d", bits >> random_below(64),
			 (int)random_below(60) - 40);
		return strtod(text, NULL);
	case 4: /* carries */
		snprintf(text, sizeof(text), "%.*s%ue%d", (int)random_below(18),
			 "999999999999999999", random_below(10), (int)random_below(40) - 25);
		return strtod(text, NULL);
	case 5:
		return ldexp(bits >> 12 >> random_below(52), -1074);
	default:
		return ldexp(bits >> 11, (int)random_below(150) - 130);
	}
}

static inline double half_value(uint16_t bits)
{
	int exponent = bits >> 10 & 31, fraction = bits & 1023;
	double value = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);

	if (exponent == 31)
		value = fraction ? NAN : INFINITY;
	return copysign(value, bits >> 15 ? -1 : 1);
}

#endif
