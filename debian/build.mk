# SPDX-License-Identifier: MIT
# The packages. They are built from a copy of the tree, since dpkg writes in and beside its source.

DEB := $(O)/deb

.PHONY: deb test-deb
deb:
	@scripts/install-packages.sh build deb
	rm -rf $(DEB) && mkdir -p $(DEB)/source
	cp -a $(filter-out build $(firstword $(subst /, ,$(O))),$(wildcard *)) $(DEB)/source
	cd $(DEB)/source && env -u MAKEFLAGS -u MAKELEVEL -u O dpkg-buildpackage --build=binary --no-sign
	@ls $(DEB)/*.deb

test-deb: export GPF_TEST_TIMEOUT ?= 3600
test-deb: deb
	@scripts/install-packages.sh test-deb
	$(call run_tests,selftests/package/deb.sh)
