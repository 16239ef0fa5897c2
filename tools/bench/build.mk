# SPDX-License-Identifier: MIT
# Each NAME.mk here adds its phony target bench-NAME to BENCHES.

B := $(O)/bench
BENCHES :=

$(B)/%: $(O)/obj/tools/bench/%.o $(LIBGPUPRINTF_STATIC)
	$(link)

include $(filter-out %/build.mk,$(sort $(wildcard tools/bench/*.mk)))

# One at a time, whatever -j says, so that they do not disturb each other.
.PHONY: $(BENCHES)
bench:
	@for bench in $(BENCHES); do $(MAKE) $$bench || exit; done
