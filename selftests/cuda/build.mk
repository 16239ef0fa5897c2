# SPDX-License-Identifier: MIT
# Where there is nvcc these are built, even with no GPU to run them on.

TESTS += selftests/cuda/compile.sh
GPU_TESTS += selftests/cuda/cuda.sh selftests/cuda/drop_in.sh

DROP_IN := $(T)/cuda/drop_in
DROP_IN_PROGRAMS := launches launches_per_thread silent unseen two_files two_files_rdc two_files_debug
DROP_IN_PROGRAMS += $(shell $(CXX) -M -include fmt/printf.h -x c++ /dev/null >/dev/null 2>&1 && \
	echo libraries)
ifneq ($(NVCC),)
GPU_TEST_HELPERS += $(T)/cuda/scenes $(DROP_IN_PROGRAMS:%=$(DROP_IN)/%)
endif

$(DROP_IN)/%: private GPF_FLAGS += --drop-in
$(DROP_IN)/launches_per_thread: private NVCC_FLAGS += --default-stream per-thread -cudart shared
$(DROP_IN)/two_files_rdc: private NVCC_FLAGS += -rdc=true
$(DROP_IN)/two_files_debug: private NVCC_FLAGS += -G
$(DROP_IN)/libraries: private NVCC_FLAGS += --extended-lambda --diag-suppress 128

$(DROP_IN)/launches_per_thread: selftests/cuda/drop_in/launches.cu $(CUDA_PREREQUISITES)
	$(nvcc) -Iselftests

$(addprefix $(DROP_IN)/,two_files two_files_rdc two_files_debug): \
		$(wildcard selftests/cuda/drop_in/*_file.cu) $(CUDA_PREREQUISITES)
	$(nvcc) -Iselftests
