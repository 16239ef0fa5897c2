# SPDX-License-Identifier: MIT
# shellcheck shell=bash

# By the kernel's own count, of every driver's pins.
pinned_pages() {
	echo 1 >/proc/sys/vm/stat_refresh
	awk '/^nr_foll_pin_acquired/ { pins += $2 } /^nr_foll_pin_released/ { pins -= $2 }
		END { print pins }' /proc/vmstat
}
