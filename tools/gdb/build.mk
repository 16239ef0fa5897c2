# SPDX-License-Identifier: MIT
# With the system's own PREFIX, gdb follows the link by itself when a program loads the library.

GDB_AUTO_LOAD = $(DATADIR)/gdb/auto-load$(LIBDIR)

.PHONY: install-gdb
install: install-gdb
install-gdb:
	install -D -m 644 tools/gdb/gpu_printf.py $(DESTDIR)$(DATADIR)/gpu_printf/gpu_printf.py
	install -d $(DESTDIR)$(GDB_AUTO_LOAD)
	ln -srf $(DESTDIR)$(DATADIR)/gpu_printf/gpu_printf.py \
		$(DESTDIR)$(GDB_AUTO_LOAD)/libgpuprintf.so.0-gdb.py
