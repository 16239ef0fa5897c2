# SPDX-License-Identifier: MIT

TESTS += $(addprefix selftests/opencl/,check.sh run.sh layer.sh)

ifdef HAVE_OPENCL
OPENCL_TEST_PROGRAMS := $(addprefix $(T)/opencl/,planted standin)
TEST_HELPERS += $(OPENCL_TEST_PROGRAMS)

$(call objects,$(wildcard selftests/opencl/*.c)): EXTRA_FLAGS += $(OPENCL_CFLAGS)
$(OPENCL_TEST_PROGRAMS): private LDLIBS += $(OPENCL_LIBS)
endif
