# SPDX-License-Identifier: MIT

ifdef HAVE_OPENCL
BENCHES += bench-opencl

$(call objects,tools/bench/opencl.c): EXTRA_FLAGS += -Iselftests $(OPENCL_CFLAGS)
$(B)/opencl: private LDLIBS += $(OPENCL_LIBS)

bench-opencl: $(B)/opencl $(OPENCL_LAYER)
	@$< $(abspath $(OPENCL_LAYER))
endif
