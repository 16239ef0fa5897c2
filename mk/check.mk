# SPDX-License-Identifier: MIT
# Running the tests.

.PHONY: test check test-gpu

run_tests = @GPF_BUILD=$(abspath $(O)) selftests/run.sh $(2) \
	$(foreach test,$(1),$(if $(findstring $(or $(ONLY),/),$(test)),$(test)))

# Makes of their own, which find the libraries that were just installed. Sanitizers on top of
# emulation are too slow, so the guests run the plain build.
test:
	@scripts/install-packages.sh build test
	@$(MAKE) $(JOBS) WERROR=1 all $(GUEST_RUNS)
	@GPF_PLAIN_BUILD=$(abspath $(O)) $(MAKE) $(JOBS) O=$(O)/test SANITIZE=address,undefined \
		WERROR=1 FIRST_TESTS='$(GUEST_RUNS)' check

# The tests of this build, without the guest. ONLY=WORD picks some by path.
check: selftests
	$(call run_tests,$(FIRST_TESTS) $(TESTS) $(GPU_TESTS),-j2)

test-gpu: all $(GPU_TESTS) $(GPU_TEST_HELPERS)
	$(call run_tests,$(GPU_TESTS))
