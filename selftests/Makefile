# SPDX-License-Identifier: MIT
# The kernel's names for the module's selftests, for a machine that has it loaded.
TOP := $(MAKE) --no-print-directory -C ..

.PHONY: all run_tests install
all:
	@+$(TOP) guest-tests

run_tests:
	@+$(TOP) check-module

install:
	@+$(TOP) install-selftests $(if $(INSTALL_PATH),INSTALL_PATH=$(abspath $(INSTALL_PATH)))
