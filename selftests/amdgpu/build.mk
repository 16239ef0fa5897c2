# SPDX-License-Identifier: MIT
# AMD's real libraries, on a stand-in for the driver.

ROCM_LIBS ?= $(foreach folder,$(wildcard $(ROCM_PATH)/lib),-L$(folder) -Xlinker -rpath=$(folder))

ifneq ($(and $(HSA_TOOL),$(HAVE_KFD)),)
A := $(T)/amdgpu
AMDGPU_OBJ := $(O)/obj/selftests/amdgpu
STANDIN := $(A)/libstandin.so
STANDIN_DEVICE := $(AMDGPU_OBJ)/device.o $(STANDIN)

# Debian's ROCm loads none later.
CODE_OBJECT_VERSION ?= 4

$(AMDGPU_OBJ)/%.o: EXTRA_FLAGS += $(AMDGPU_CFLAGS) -Wno-missing-prototypes -D__HIP_PLATFORM_AMD__ \
	-DCODE_OBJECT_VERSION=$(CODE_OBJECT_VERSION)

$(STANDIN): $(call objects,$(wildcard selftests/amdgpu/standin/*.c)) selftests/amdgpu/standin/make-root.sh
	$(link) -shared -Wl,-soname,$(@F) && $(filter %.sh,$^) $@.root

# The stand-in comes before libc whether or not the program calls it, and finds standin_play().
link_on_standin = $(link) -rdynamic -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..:$$ORIGIN/../../lib' \
	-Wl,--no-as-needed $(STANDIN) $(ROCM_LIBS)

# A later libhsakmt is a static library.
$(A)/kfd $(A)/troubled_kfd: $(A)/%: $(AMDGPU_OBJ)/%.o $(STANDIN_DEVICE) $(LIBGPUPRINTF_KFD) $(LIBGPUPRINTF)
	$(link_on_standin) -lhsakmt $(if $(GPF_LATER_ROCM),$(AMDGPU_LIBS) -lnuma)
$(A)/hsa $(A)/troubled: $(A)/%: $(AMDGPU_OBJ)/%.o $(STANDIN_DEVICE) $(LIBGPUPRINTF_AMDGPU) $(LIBGPUPRINTF)
	$(link_on_standin) -lhsa-runtime64
$(A)/drm: $(AMDGPU_OBJ)/drm.o $(STANDIN_DEVICE) $(LIBGPUPRINTF_AMDGPU) $(LIBGPUPRINTF)
	$(link_on_standin) $(AMDGPU_LIBS)

$(A)/stock/%.hsaco $(A)/stock/%.o: $(wildcard selftests/amdgpu/stock/*)
	$(call step,CLANG) selftests/amdgpu/stock/build-kernels.sh $* $(CODE_OBJECT_VERSION) $(basename $@)

STOCK_PLAYER := $(AMDGPU_OBJ)/stock/player.o $(AMDGPU_OBJ)/stock/library.o $(STANDIN)
$(A)/stock/rocr_program: $(AMDGPU_OBJ)/stock/rocr_program.o $(A)/stock/opencl.o $(STOCK_PLAYER)
	$(link_on_standin) -lhsa-runtime64
$(A)/stock/hip_program: $(AMDGPU_OBJ)/stock/hip_program.o $(A)/stock/hip.o $(STOCK_PLAYER)
	$(link_on_standin) -lamdhip64

STANDIN_TESTS := $(A)/kfd $(A)/hsa selftests/amdgpu/events.sh selftests/amdgpu/run.sh
STANDIN_HELPERS := $(A)/troubled $(A)/troubled_kfd $(A)/stock/rocr_program $(A)/stock/hip_program \
	$(addprefix $(A)/stock/,opencl.hsaco hip.hsaco hostcall.hsaco)
TESTS += $(STANDIN_TESTS)
TEST_HELPERS += $(STANDIN_HELPERS)
GUEST_TESTS += $(A)/drm
endif
