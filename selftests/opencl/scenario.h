/* SPDX-License-Identifier: MIT */
/* A test program whose first argument names the function to run. */
#ifndef SELFTESTS_OPENCL_SCENARIO_H
#define SELFTESTS_OPENCL_SCENARIO_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

struct scenario {
	const char *name;
	void (*run)(void);
};

#define SCENARIO(function) { #function, function }

static inline int play(const struct scenario *scenario, int argc, char **argv)
{
	for (; argc == 2 && scenario->name; scenario++) {
		if (!strcmp(scenario->name, argv[1])) {
			scenario->run();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "name one scenario");
}

#endif
