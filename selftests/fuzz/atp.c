// SPDX-License-Identifier: MIT
/* A trace of AMD's profilers. */
#include <ctype.h>

#include <gpu_printf/atp.h>

#include "fuzz/fuzz.h"

static int take_finding(const struct gpf_atp_finding *finding, void *data)
{
	const char *texts[] = { finding->text, finding->function, finding->status };

	(void)data;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		for (const char *at = texts[i]; *at; at++)
			assert(isprint((uint8_t)*at));
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *trace = fmemopen((void *)bytes, size, "r");

	gpf_atp_check(trace, take_finding, NULL);
	fclose(trace);
	return 0;
}
