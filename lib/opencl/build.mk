# SPDX-License-Identifier: MIT
# atp/ needs no OpenCL header, and is part of libgpuprintf.

HAVE_OPENCL := $(call have,the OpenCL layer and writer,OpenCL)
ifdef HAVE_OPENCL
OPENCL_CFLAGS := $(shell $(PKG_CONFIG) --cflags OpenCL)
OPENCL_LIBS := $(shell $(PKG_CONFIG) --libs OpenCL)

OPENCL_LAYER := $(O)/lib/libgpuprintf-opencl-layer.so
OPENCL_LAYER_OBJECTS := $(call objects,$(wildcard lib/opencl/layer/*.c))

$(OPENCL_LAYER_OBJECTS): EXTRA_FLAGS += $(OPENCL_CFLAGS)
$(OPENCL_LAYER): $(OPENCL_LAYER_OBJECTS) $(LIBGPUPRINTF) lib/opencl/layer/layer.map
	$(link) -shared -Wl,--version-script=$(filter %.map,$^),-z,nodelete,-rpath,'$$ORIGIN'
all: $(OPENCL_LAYER)

.PHONY: install-opencl-layer
install: install-opencl-layer
install-opencl-layer: all
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(OPENCL_LAYER)
endif
