// SPDX-License-Identifier: MIT
/*
 * A stand-in for a GPU and its device library: run a kernel that lower.sh built for the CPU, one
 * work-item after another, and write its printf buffer to stdout.
 *
 *	replay [-k KERNEL] [-i ITEMS] [-s SIZE] [-f FILL] [-p SLOT_SIZE] [-d CALL:WORDS]... LIBRARY
 *
 * -p gives PAL's slots, and runs the work-items backwards. -d makes that call, counted from 0, die
 * with only the words of its record that the bits of WORDS name written.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DEATHS 64

struct death {
	uint32_t call;
	uint64_t written;
	uint32_t *record;
	uint32_t words;
};

static uint32_t *buffer, *slot;
static uint32_t slot_size, calls;
static struct death deaths[MAX_DEATHS];
static size_t death_count;

static uint32_t *allocate_linear(uint32_t bytes)
{
	if (buffer[0] + bytes + 8 > buffer[1])
		return NULL;
	buffer[0] += bytes;
	return buffer + 2 + (buffer[0] - bytes) / 4;
}

static uint32_t *allocate_in_slot(uint32_t bytes)
{
	if (4 * slot[0] + bytes > slot_size)
		return NULL;
	slot[0] += bytes / 4;
	return slot + slot[0] - bytes / 4;
}

void *__printf_alloc(uint32_t bytes);
void *__printf_alloc(uint32_t bytes)
{
	uint32_t *record = slot_size ? allocate_in_slot(bytes) : allocate_linear(bytes);

	for (struct death *death = deaths; death < deaths + death_count; death++) {
		if (death->call == calls && record)
			*death = (struct death){ calls, death->written, record, bytes / 4 };
	}
	calls++;
	return record;
}

static void add_death(const char *text)
{
	char *end;

	if (death_count == MAX_DEATHS)
		errx(2, "too many deaths");
	deaths[death_count].call = strtoul(text, &end, 0);
	deaths[death_count++].written = strtoull(end + (*end == ':'), NULL, 0);
}

static void undo_lost_stores(uint32_t fill)
{
	for (const struct death *death = deaths; death < deaths + death_count; death++) {
		for (uint32_t i = 0; i < death->words; i++) {
			if (i >= 64 || !(death->written >> i & 1))
				death->record[i] = fill;
		}
	}
}

int main(int argc, char **argv)
{
	uint32_t items = 1, size = 4096, fill = 0;
	void (*kernel)(int one, int item);
	const char *name = "k";
	void *library;
	int option;

	while ((option = getopt(argc, argv, "k:i:s:f:p:d:")) != -1) {
		if (option == 'k')
			name = optarg;
		else if (option == 'i')
			items = strtoul(optarg, NULL, 0);
		else if (option == 's')
			size = strtoul(optarg, NULL, 0);
		else if (option == 'f')
			fill = strtoul(optarg, NULL, 16);
		else if (option == 'p')
			slot_size = strtoul(optarg, NULL, 0);
		else if (option == 'd')
			add_death(optarg);
		else
			return 2;
	}
	library = dlopen(argv[optind], RTLD_NOW);
	kernel = library ? dlsym(library, name) : NULL;
	if (!kernel)
		errx(1, "%s", dlerror());

	size = slot_size ? slot_size * items : size;
	buffer = calloc(1, size + 8);
	if (!buffer)
		err(1, "the buffer");
	for (uint32_t i = 0; i < size / 4; i++)
		buffer[i] = fill;
	if (!slot_size)
		memcpy(buffer, (uint32_t[]){ 0, size - 8 }, 8);

	for (uint32_t i = 0; i < items; i++) {
		uint32_t item = slot_size ? items - 1 - i : i;

		slot = buffer + item * slot_size / 4;
		if (slot_size)
			slot[0] = 1;
		kernel(1, item);
	}
	undo_lost_stores(fill);
	return fwrite(buffer, 1, size, stdout) != size;
}
