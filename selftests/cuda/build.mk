# SPDX-License-Identifier: MIT
# Where there is nvcc these are built, even with no GPU to run them on.

TESTS += selftests/cuda/compile.sh
GPU_TESTS += selftests/cuda/cuda.sh selftests/cuda/drop_in.sh
GPU_TESTS += selftests/cuda/run.sh selftests/cuda/frameworks.sh

DROP_IN := $(T)/cuda/drop_in
DROP_IN_PROGRAMS := order launches launches_per_thread silent unseen two_files two_files_rdc two_files_debug
DROP_IN_PROGRAMS += asserts crowded text timed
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

# For `gpu-printf run`, with plain nvcc. Without a GPU each source is built once, to keep it building.
RUN := $(T)/cuda/run
RUN_SCENES := $(addprefix $(RUN)/scenes_,shared rdc debug ptx 90a)
RUN_IMAGES := $(addprefix $(RUN)/image.,cubin fatbin ptx)
ifneq ($(NVCC),)
GPU_TEST_HELPERS += $(RUN)/scenes $(RUN)/driver
ifeq ($(CUDA_ARCH),native)
GPU_TEST_HELPERS += $(RUN_SCENES) $(RUN_IMAGES) $(RUN)/launches $(RUN)/launches_per_thread $(RUN)/order
endif
endif

$(RUN)/%: private GPF_FLAGS =
$(RUN)/%: private NVCC_FLAGS += -Xcompiler -Wno-format-security,-Wno-format
$(RUN)/scenes $(RUN)/scenes_rdc $(RUN)/scenes_ptx: private NVCC_FLAGS += -lineinfo
$(RUN)/scenes: private NVCC_FLAGS += -Xfatbin -compress-all
$(RUN)/scenes_shared: private NVCC_FLAGS += -cudart shared -Xfatbin -compress-all --compress-mode speed
$(RUN)/scenes_rdc: private NVCC_FLAGS += -rdc=true
$(RUN)/scenes_debug: private NVCC_FLAGS += -G
$(RUN)/scenes_ptx $(RUN)/image.ptx: private override CUDA_ARCH = compute_75
$(RUN)/scenes_90a: private override CUDA_ARCH = sm_90a
$(RUN)/launches_per_thread: private NVCC_FLAGS += --default-stream per-thread -cudart shared

$(RUN_SCENES): selftests/cuda/run/scenes.cu
	$(nvcc) -Iselftests
$(RUN)/launches $(RUN)/launches_per_thread: selftests/cuda/drop_in/launches.cu
	$(nvcc) -Iselftests
$(RUN)/order: selftests/cuda/drop_in/order.cu
	$(nvcc) -Iselftests
$(RUN)/driver: selftests/cuda/run/driver.cu
	$(nvcc) -lcuda -lnvrtc
$(RUN_IMAGES): $(RUN)/image.%: selftests/cuda/run/image.cu
	$(nvcc) -$*
