/* SPDX-License-Identifier: MIT */
/* The lines that the formatting benchmarks print, and what one snprintf takes for each. */
#ifndef GPF_BENCH_LINES_H
#define GPF_BENCH_LINES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define SAMPLES (1u << 16) /* too many for a branch predictor to learn */
#define SENTENCE "The quick brown fox jumps over the lazy dog, at speed.\n"
#define LABEL "value: "

enum call {
	TEXT = 1,
	INTEGERS,
	FLOATS,
	VECTOR,
	IN_TURN, /* the first three, so that no line is followed by one of its kind */
};

static struct sample {
	char sentence[sizeof(SENTENCE)];
	uint32_t count;
	int32_t offset;
	float vector[4];
	double real;
} samples[SAMPLES];

/* The arguments of printf. No two neighbours share a value, but for the label and precisions. */
#define TEXT_LINE(sample) "%s", (sample)->sentence
#define INTEGERS_LINE(sample) "%s%u,%d\n", LABEL, (sample)->count, (sample)->offset
#define FLOATS_LINE(sample) "%s%.*f %.*e\n", LABEL, 3, (sample)->vector[0], 4, (sample)->real

static inline void make_samples(void)
{
	for (struct sample *sample = samples; sample < samples + SAMPLES; sample++) {
		*sample = (struct sample){ SENTENCE, lrand48() >> lrand48() % 24,
					   mrand48() >> lrand48() % 24,
					   .real = (drand48() - 0.5) * 2e6 };
		sample->sentence[0] = 'A' + lrand48() % 26;
		for (int i = 0; i < 4; i++)
			sample->vector[i] = (drand48() - 0.5) * 2e3;
	}
}

static inline enum call call_of(enum call call, size_t line)
{
	return call == IN_TURN ? TEXT + line % 3 : call;
}

/* Nanoseconds a line. Called through a pointer, or the compiler would turn "%s" into a copy. */
static inline double time_snprintf(enum call calls)
{
	int (*volatile print)(char *, size_t, const char *, ...) = snprintf;
	double start = bench_seconds(CLOCK_THREAD_CPUTIME_ID);
	char out[256];

	for (size_t line = 0; line < SAMPLES; line++) {
		const struct sample *sample = &samples[line];
		const float *vector = sample->vector;
		enum call call = call_of(calls, line);

		if (call == TEXT)
			print(out, sizeof(out), TEXT_LINE(sample));
		else if (call == INTEGERS)
			print(out, sizeof(out), INTEGERS_LINE(sample));
		else if (call == FLOATS)
			print(out, sizeof(out), FLOATS_LINE(sample));
		else
			print(out, sizeof(out), "%f,%f,%f,%f\n", vector[0], vector[1], vector[2],
			      vector[3]);
	}
	return (bench_seconds(CLOCK_THREAD_CPUTIME_ID) - start) * 1e9 / SAMPLES;
}

#endif
