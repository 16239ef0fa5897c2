/* SPDX-License-Identifier: MIT */
/* What a reader needs of a text sink to format for it on several threads. */
#ifndef GPF_SINK_TEXT_H
#define GPF_SINK_TEXT_H

#include "sink/sink.h"

#define GPF_MAX_TEXT_THREADS 12

/* How many threads may format for @sink: 0 unless it takes all, as plain text. */
unsigned int gpf_text_sink_threads(const struct gpf_sink *sink);

/* Write whole lines, past what the sink holds, and empty @text. One thread at a time. */
int gpf_text_sink_write(struct gpf_sink *sink, struct gpf_text *text);

#endif
