/* SPDX-License-Identifier: MIT */
/* What the subcommands of gpu-printf share. Each is one file, and registers itself. */
#ifndef GPU_PRINTF_COMMAND_H
#define GPU_PRINTF_COMMAND_H

#include <argp.h>
#include <stdint.h>

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary;
	/* argv[0] is "gpu-printf NAME", for argp. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

#define COMMAND(function, command_name, command_summary)                                   \
	static const struct command command = { command_name, command_summary, function }; \
	static const struct command *const command_entry                                   \
		__attribute__((used, section("commands"))) = &command

/* Say "gpu-printf: MESSAGE" on stderr, with control bytes escaped. Returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Read an option's decimal value, or leave with a usage error. */
uint64_t parse_number(struct argp_state *state, const char *what, const char *text, uint64_t max);

#endif
