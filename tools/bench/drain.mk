# SPDX-License-Identifier: MIT

BENCHES += bench-drain
$(call objects,tools/bench/drain.c): EXTRA_FLAGS += -Iselftests
$(B)/drain: $(call objects,$(wildcard selftests/wave/*.c))
bench-drain: $(B)/drain
	@$<
