# SPDX-License-Identifier: MIT

# `make check` runs the tests of this build, without the guest. ONLY=WORD picks some by path.
check: selftests
	@GPF_BUILD=$(abspath $(O)) selftests/run.sh \
		$(foreach test,$(TESTS) $(GPU_TESTS),$(if $(findstring $(or $(ONLY),/),$(test)),$(test)))
