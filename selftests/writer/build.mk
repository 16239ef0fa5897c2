# SPDX-License-Identifier: MIT

TESTS += $(T)/writer/on_waves
$(T)/writer/on_waves: LINKER = $(CXX)
$(T)/writer/on_waves: $(WAVE)

GPU_TESTS += selftests/writer/on_gpu.sh
GPU_TEST_HELPERS += $(if $(NVCC),$(T)/writer/on_gpu)
$(T)/writer/on_gpu: $(wildcard selftests/writer/*.h)
