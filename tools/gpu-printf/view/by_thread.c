// SPDX-License-Identifier: MIT
/* --by-thread: all of one thread's text, and then all of the next one's. */
#include <errno.h>
#include <stdlib.h>

#include "kept.h"
#include "line.h"
#include "view.h"

#define MAX_HELD_GIB 4

static int add_record(const struct gpf_record *record)
{
	struct text *text = &keep_thread(record, true)->text;
	size_t before = text->length;
	static uint64_t held;

	line_render(text, record, &out_style, !text_is_open(text));
	held += text->length - before;
	if (held <= (uint64_t)MAX_HELD_GIB << 30)
		return 0;
	return gpf_fail(-E2BIG,
			"--by-thread holds %d GiB of text at most (choose fewer, with --block)",
			MAX_HELD_GIB);
}

static void print_threads(bool json)
{
	size_t count;
	struct kept **threads = kept_threads(&count);

	(void)json;
	for (size_t i = 0; i < count && !ferror(stdout); i++) {
		struct text *text = &threads[i]->text;

		text_add(text, "\n", text_is_open(text));
		text_write(text, stdout);
	}
	free(threads);
}

const struct view by_thread_view = {
	.record = add_record,
	.finish = print_threads,
	.is_summary = true,
};
