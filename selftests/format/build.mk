# SPDX-License-Identifier: MIT

FORMAT_TESTS := $(T)/format/glibc
TESTS += $(FORMAT_TESTS)
$(FORMAT_TESTS): private LDLIBS += -lm
