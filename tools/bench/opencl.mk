# SPDX-License-Identifier: MIT

ifdef HAVE_OPENCL
BENCHES += bench-opencl

$(call objects,$(wildcard tools/bench/opencl*.c)): EXTRA_FLAGS += -Iselftests $(OPENCL_CFLAGS)
$(B)/opencl_layer $(B)/opencl_writer: private LDLIBS += $(LIBGPUPRINTF_STATIC) $(OPENCL_LIBS)
$(B)/opencl_writer: $(LIBGPUPRINTF_OPENCL:.so=.a)

bench-opencl: $(B)/opencl_layer $(B)/opencl_writer $(OPENCL_LAYER)
	@$(B)/opencl_layer $(abspath $(OPENCL_LAYER))
	@$(B)/opencl_writer
endif
