// SPDX-License-Identifier: MIT
/* What holds the code: a bundle, plain or compressed, a host program, or a code object. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_code(bytes, size);
	return 0;
}
