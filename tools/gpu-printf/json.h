/* SPDX-License-Identifier: MIT */
/* Records as JSON Lines. */
#ifndef GPU_PRINTF_JSON_H
#define GPU_PRINTF_JSON_H

#include <argp.h>

#include <gpu_printf/sink.h>

/*
 * For --json: the callback that prints a record as one line on stdout. In a build without json-c
 * this leaves with a usage error.
 */
gpf_record_fn *json_printer(struct argp_state *state);

#endif
