# SPDX-License-Identifier: MIT

.PHONY: install-completion
install: install-completion
install-completion:
	install -D -m 644 tools/completion/gpu-printf.bash \
		$(DESTDIR)$(DATADIR)/bash-completion/completions/gpu-printf
