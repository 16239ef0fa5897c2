// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "relay/annex.h"

const char *gpf_annex_name(char name[GPF_ANNEX_NAME_SIZE], const char *kernel)
{
	snprintf(name, GPF_ANNEX_NAME_SIZE, GPF_ANNEX_NAME "%.240s", kernel);
	return name;
}

int gpf_annex_table(const char *entries, size_t length, struct gpf_stock_table **table)
{
	int err = gpf_stock_table_new(table);
	const char *end;

	if (err)
		return err;
	while (!err && length && (end = memchr(entries, '\0', length))) {
		err = gpf_stock_table_add(*table, entries, end - entries);
		length -= end + 1 - entries;
		entries = end + 1;
	}
	if (err) {
		gpf_stock_table_free(*table);
		*table = NULL;
	}
	return err;
}
