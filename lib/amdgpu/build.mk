# SPDX-License-Identifier: MIT
# libgpuprintf-amdgpu, libgpuprintf-kfd, and the HSA tools library of `gpu-printf run`. They take
# headers from ROCm, and link none of its libraries: they call those that the program has.

ROCM_PATH ?= /opt/rocm
ROCM_INCLUDES := $(wildcard $(ROCM_PATH)/include $(ROCM_PATH)/include/hsakmt)
rocm_header = $(wildcard $(addsuffix /$(1),/usr/include $(ROCM_INCLUDES)))
have_header = $(if $(call rocm_header,$(2)),y,$(call leave_out,$(1),$(2)))

HAVE_AMDGPU := $(and $(call have,AMD GPUs,libdrm_amdgpu),$(call have_header,AMD GPUs,hsa/hsa.h))

ifdef HAVE_AMDGPU
AMDGPU_CFLAGS := $(shell $(PKG_CONFIG) --cflags libdrm_amdgpu) -idirafter lib/amdgpu/include \
	$(addprefix -isystem ,$(ROCM_INCLUDES))
AMDGPU_LIBS := $(shell $(PKG_CONFIG) --libs libdrm_amdgpu libdrm)
AMDGPU_COMMON := lib/util.c $(addprefix lib/amdgpu/,fault.c gpu.c smi.c)
LIBGPUPRINTF_AMDGPU := $(O)/lib/libgpuprintf-amdgpu.so

$(O)/obj/lib/amdgpu/%.o: EXTRA_FLAGS += $(AMDGPU_CFLAGS)
$(eval $(call library,gpuprintf-amdgpu,$(AMDGPU_COMMON) $(addprefix lib/amdgpu/,drm.c hsa.c rocr.c),lib/amdgpu/libgpuprintf-amdgpu.map))
$(LIBGPUPRINTF_AMDGPU).0: private LDLIBS += $(AMDGPU_LIBS)
$(LIBGPUPRINTF_AMDGPU).0: $(LIBGPUPRINTF)

# Apart, since a HIP program has no libhsakmt to give it.
HAVE_KFD := $(call have_header,libgpuprintf-kfd,hsakmt.h)
ifdef HAVE_KFD
LIBGPUPRINTF_KFD := $(O)/lib/libgpuprintf-kfd.so
$(eval $(call library,gpuprintf-kfd,$(AMDGPU_COMMON) lib/amdgpu/kfd.c,lib/amdgpu/libgpuprintf-kfd.map))
$(LIBGPUPRINTF_KFD).0: private LDLIBS += $(AMDGPU_LIBS)
$(LIBGPUPRINTF_KFD).0: $(LIBGPUPRINTF)
endif

ifdef HAVE_AMD
HSA_TOOL := $(O)/lib/gpu-printf/libgpuprintf-hsa-tool.so
HSA_TOOL_SOURCES := lib/util.c lib/amdgpu/rocr.c $(wildcard lib/amdgpu/tool/*.c lib/amdgpu/tool/*.cpp)

# Debian's hsa_api_trace.h finds its neighbours only with this.
$(call objects,lib/amdgpu/tool/hooks.cpp): EXTRA_FLAGS += -DAMD_INTERNAL_BUILD -fno-exceptions -fno-rtti
$(HSA_TOOL): $(call objects,$(HSA_TOOL_SOURCES)) $(LIBGPUPRINTF_AMDGPU) $(LIBGPUPRINTF_AMD) \
		$(LIBGPUPRINTF) lib/amdgpu/tool/tool.map
	$(link) -shared -Wl,--version-script=$(filter %.map,$^),-z,nodelete,-rpath,'$$ORIGIN/..'
$(call objects,tools/gpu-printf/run.c): EXTRA_FLAGS += -DHAVE_HSA_TOOL
all: $(HSA_TOOL)

.PHONY: install-hsa-tool
install: install-hsa-tool
install-hsa-tool: all
	install -D -m 644 -t $(DESTDIR)$(LIBDIR)/gpu-printf $(HSA_TOOL)
endif
endif
