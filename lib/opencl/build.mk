# SPDX-License-Identifier: MIT
# atp/ needs no OpenCL header, and is part of libgpuprintf.

HAVE_OPENCL := $(call have,the OpenCL layer and writer,OpenCL)
ifdef HAVE_OPENCL
OPENCL_CFLAGS := $(shell $(PKG_CONFIG) --cflags OpenCL)
OPENCL_LIBS := $(shell $(PKG_CONFIG) --libs OpenCL)

OPENCL_LAYER := $(O)/lib/gpu-printf/libgpuprintf-opencl-layer.so
OPENCL_LAYER_OBJECTS := $(call objects,$(wildcard lib/opencl/layer/*.c))

$(OPENCL_LAYER_OBJECTS): EXTRA_FLAGS += $(OPENCL_CFLAGS)
$(OPENCL_LAYER): $(OPENCL_LAYER_OBJECTS) $(LIBGPUPRINTF) lib/opencl/layer/layer.map
	$(link) -shared -Wl,--version-script=$(filter %.map,$^),-z,nodelete,-rpath,'$$ORIGIN/..'
all: $(OPENCL_LAYER)

.PHONY: install-opencl-layer
install: install-opencl-layer
install-opencl-layer: all
	install -D -m 644 -t $(DESTDIR)$(LIBDIR)/gpu-printf $(OPENCL_LAYER)

ATTACH_SOURCES := $(wildcard lib/opencl/attach/*.c)
LIBGPUPRINTF_OPENCL := $(O)/lib/libgpuprintf-opencl.so

$(call objects,$(ATTACH_SOURCES)): EXTRA_FLAGS += $(OPENCL_CFLAGS)
$(eval $(call library,gpuprintf-opencl,$(ATTACH_SOURCES),lib/opencl/attach/libgpuprintf-opencl.map))
$(LIBGPUPRINTF_OPENCL).0: private LDLIBS += $(OPENCL_LIBS)
$(LIBGPUPRINTF_OPENCL).0: $(LIBGPUPRINTF)

OPENCL_KERNEL_TEXT := $(O)/obj/lib/opencl/attach/opencl_kernel.cl
$(OPENCL_KERNEL_TEXT): lib/opencl/attach/inline.awk $(wildcard include/gpu_printf/*.h include/gpu_printf/*/*.h)
	$(call step,GEN) awk -v header=gpu_printf/opencl_kernel.h -f $< >$@
$(call objects,lib/opencl/attach/source.c): EXTRA_FLAGS += -DKERNEL_SOURCE='"$(OPENCL_KERNEL_TEXT)"'
$(call objects,lib/opencl/attach/source.c): $(OPENCL_KERNEL_TEXT)

.PHONY: install-opencl
install: install-opencl
install-opencl:
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	$(call configure,lib/opencl/attach/gpuprintf-opencl.pc.in) \
		>$(DESTDIR)$(LIBDIR)/pkgconfig/gpuprintf-opencl.pc
endif
