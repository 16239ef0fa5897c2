# SPDX-License-Identifier: MIT

# The demo itself needs only a C compiler, so a user who cannot install can still run it.
.PHONY: demo
demo:
	@scripts/install-packages.sh build || echo "Going on without them."
	@$(MAKE) $(JOBS) all
	@examples/demo/demo.sh $(O)
