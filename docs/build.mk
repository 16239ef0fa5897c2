# SPDX-License-Identifier: MIT
# The man pages. Each docs/man/NAME.SECTION.scd is one.

MANDIR ?= $(DATADIR)/man
SCDOC ?= scdoc

ifeq ($(shell command -v $(SCDOC)),)
$(call leave_out,the man pages,scdoc)
else
MAN_PAGES := $(patsubst docs/man/%.scd,$(O)/man/%,$(wildcard docs/man/*.scd))
endif

$(O)/man/%: docs/man/%.scd
	$(call step,MAN) $(SCDOC) <$< >$@
all: $(MAN_PAGES)

.PHONY: install-man
install: install-man
install-man: $(MAN_PAGES)
	for page in $^; do \
		install -D -m 644 -t $(DESTDIR)$(MANDIR)/man$${page##*.} $$page || exit; \
	done
