# SPDX-License-Identifier: MIT
# `run --track`, without a GPU.

TESTS += selftests/track/running.sh
TEST_HELPERS += $(T)/track/launcher $(T)/track/ranks
$(T)/track/launcher: $(call objects,$(TRACK_SOURCES) selftests/wave/lanes.c selftests/wave/cuda.c)

# These are compiled with NVIDIA's own cuda.h, which holds the hook's declarations to it.
CUDA_INCLUDE := $(if $(NVCC),$(dir $(realpath $(NVCC)))../include)
HAVE_TRACK_SCENES := $(and $(HAVE_CUDA_HOOK),$(shell grep -s 'define CUDA_VERSION 1[3-9]' $(CUDA_INCLUDE)/cuda.h))
TESTS += $(call tests_if,$(HAVE_TRACK_SCENES),the CUDA hook and CUDA 13,selftests/track/on_standin.sh)
GPU_TESTS += $(call tests_if,$(HAVE_TRACK_SCENES),the CUDA hook and CUDA 13,selftests/track/on_gpu.sh)

ifneq ($(HAVE_TRACK_SCENES),)
TRACK_STANDIN := $(T)/track/standin/libcuda.so.1
TRACK_STANDIN_OBJECTS := $(call objects,$(wildcard selftests/track/standin/*.c))
TRACK_SCENES := $(T)/track/scenes
TEST_HELPERS += $(TRACK_SCENES) $(T)/track/cut_short
GPU_TEST_HELPERS += $(TRACK_SCENES) $(T)/track/dependents
$(T)/track/dependents: private GPF_FLAGS =
$(T)/track/dependents: private NVCC_FLAGS += -rdc=true
bench-gpu: $(TRACK_SCENES)
$(TRACK_STANDIN_OBJECTS) $(call objects,selftests/track/scenes.c selftests/track/cut_short.c): EXTRA_FLAGS += -isystem $(CUDA_INCLUDE)
$(TRACK_STANDIN): $(TRACK_STANDIN_OBJECTS) $(call objects,selftests/nvidia/standin/defaults.c)
	$(link) -shared -Wl,-soname,$(@F),-Bsymbolic

# It has the driver's name and no path, so the same program runs on a GPU.
$(TRACK_SCENES): $(call objects,selftests/track/scenes.c) $(TRACK_STANDIN)
	$(link) $(TRACK_STANDIN)
$(T)/track/cut_short: $(call objects,selftests/track/cut_short.c) $(LIBGPUPRINTF) $(TRACK_STANDIN)
	$(link) $(TRACK_STANDIN) -Wl,-rpath,'$$ORIGIN/../../lib'
else
UNBUILT_SOURCES += selftests/track/scenes.c selftests/track/cut_short.c selftests/track/standin/%
endif
