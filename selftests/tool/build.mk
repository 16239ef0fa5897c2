# SPDX-License-Identifier: MIT

TESTS += selftests/tool/only.sh
TEST_HELPERS += $(T)/tool/printer
$(T)/tool/printer: $(call objects,selftests/tool/kernels.c) $(WAVE)
