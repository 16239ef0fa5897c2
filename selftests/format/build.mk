# SPDX-License-Identifier: MIT

TESTS += $(addprefix $(T)/format/,glibc markers costs)
$(T)/format/glibc: private LDLIBS += -lm
$(T)/format/costs: private LDLIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray
$(call objects,selftests/format/markers.c): EXTRA_FLAGS += -Wno-format
