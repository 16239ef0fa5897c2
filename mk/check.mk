# SPDX-License-Identifier: MIT
# Running the tests.

.PHONY: test check check-all test-gpu

run_tests = @GPF_BUILD=$(abspath $(O)) selftests/run.sh \
	$(foreach test,$(1),$(if $(findstring $(or $(ONLY),/),$(test)),$(test)))

# A make of its own, which finds the libraries that were just installed.
test:
	@scripts/install-packages.sh build test
	@$(MAKE) $(JOBS) WERROR=1 all
	@GPF_PLAIN_BUILD=$(abspath $(O)) \
		$(MAKE) $(JOBS) O=$(O)/test SANITIZE=address,undefined WERROR=1 check-all

check-all: selftests $(GUEST_RUNS)
	$(call run_tests,$(TESTS) $(GPU_TESTS) $(GUEST_RUNS))

# The tests of this build, without the guest. ONLY=WORD picks some by path.
check: selftests
	$(call run_tests,$(TESTS) $(GPU_TESTS))

test-gpu: all $(GPU_TESTS) $(GPU_TEST_HELPERS)
	$(call run_tests,$(GPU_TESTS))
