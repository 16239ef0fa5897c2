# SPDX-License-Identifier: MIT

TESTS += selftests/module/absent.sh

MODULE_PROGRAMS := $(addprefix $(T)/module/,ioctl life events watch isolation limits dmabuf stress)
GUEST_TESTS += $(MODULE_PROGRAMS) $(addprefix selftests/module/,tool.sh debugging.sh)
GUEST_TEST_HELPERS += $(T)/tool/printer
DEBUG_GUEST_TESTS += $(T)/module/faults

$(MODULE_PROGRAMS) $(T)/module/faults: $(call objects,selftests/module/device.c)
# The harness defines a fixture's functions with no prototype.
$(O)/obj/selftests/module/%.o: EXTRA_FLAGS += -Wno-missing-prototypes
