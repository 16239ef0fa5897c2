/* SPDX-License-Identifier: MIT */
/* A record's text as it is shown: with its prefix, and safe for a terminal. */
#ifndef GPU_PRINTF_LINE_H
#define GPU_PRINTF_LINE_H

#include "prefix.h"

#define COLOUR_PLACE "\033[32m"
#define COLOUR_HEADING "\033[1m"
#define COLOUR_ERROR "\033[31m"

struct style {
	unsigned int prefix; /* from prefix_parse() */
	bool escapes;
	bool colours;
};

extern struct style out_style, err_style;

/* Add a colour, or with NULL the end of one, if @style has colours. */
void line_colour(struct text *text, const struct style *style, const char *colour);

/* Add the record's text. Unless it @starts_line, its first line gets no prefix. */
void line_render(struct text *text, const struct gpf_record *record, const struct style *style,
		 bool starts_line);

/* Print a record that stands for @count of its kind. */
void line_print(const struct gpf_record *record, uint64_t count);

/* End the line that line_print() has left open under a prefix, if there is one. */
bool line_end(void);

#endif
