# SPDX-License-Identifier: MIT

ifneq ($(and $(HIPCC),$(LIBGPUPRINTF_HIP)),)
BENCHES += bench-hip-size
endif

bench-hip-size: all
	@tools/bench/hip_size.sh $(O)/bin/gpu-printf $(HIPCC)
