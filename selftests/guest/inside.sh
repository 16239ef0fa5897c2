#!/bin/bash
# SPDX-License-Identifier: MIT
# In the guest: load the module, run the tests, and check what they leave behind. The results go to
# the second serial port, so that the kernel's messages cannot break a line.
set -u
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
UNSIGNED_MODULE_TAINT=$(((1 << 12) | (1 << 13)))
KMEMLEAK=/sys/kernel/debug/kmemleak
checks=0

# shellcheck source=selftests/guest/pins.sh
. "$GPF_SOURCE/selftests/guest/pins.sh"

check() {
	local output

	checks=$((checks + 1))
	if output=$("$1" 2>&1); then
		echo "ok $checks guest.$1"
	else
		echo "# ${output//$'\n'/$'\n'# }"
		echo "not ok $checks guest.$1"
	fi
}

expect_zero() {
	echo "$1: $2"
	[ "$2" = 0 ]
}

module_loads() {
	insmod "$GPF_GUEST_MODULE"
}

no_charge_is_left() {
	expect_zero "bytes charged" "$(cat /sys/class/misc/gpu_printf/pinned_bytes)"
}

module_unloads() {
	rmmod gpu_printf
}

no_pin_is_left() {
	expect_zero "pages pinned" "$(pinned_pages)"
}

kernel_is_untainted() {
	expect_zero taint $(($(cat /proc/sys/kernel/tainted) & ~UNSIGNED_MODULE_TAINT))
}

# An object counts as leaked once it is five seconds old, and two scans have missed it.
no_memory_is_leaked() {
	sleep 6
	echo scan >$KMEMLEAK && echo scan >$KMEMLEAK &&
		! grep . $KMEMLEAK
}

main() {
	echo "TAP version 13"
	echo "# guest: Linux $(uname -r), $(nproc) CPUs"
	# A scan takes minutes, so there is none until the end.
	[ ! -e $KMEMLEAK ] || echo scan=off >$KMEMLEAK
	check module_loads
	# The host's runner counts these again, so a skipped program must be a line of its own.
	"$GPF_SOURCE/selftests/run.sh" "$@" |
		sed -uE 's/^[0-9]+ passed, /# &/; s/^1\.\.0 (# SKIP.*)/1..1\nok 1 \1/'
	check no_charge_is_left
	check module_unloads
	check no_pin_is_left
	[ ! -e $KMEMLEAK ] || check no_memory_is_leaked
	check kernel_is_untainted
	echo "1..$checks"
	echo "# guest: finished"
}

cd "$GPF_SOURCE" || exit
exec >/dev/ttyS1 2>&1
stty raw <&1
main "$@"
# Changing a terminal's settings waits until its output has been sent.
stty drain sane <&1
# QEMU ends at a reboot, which needs no ACPI.
exec busybox reboot -f
