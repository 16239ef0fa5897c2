#!/bin/bash
# SPDX-License-Identifier: MIT
# Boot a kernel in QEMU, run tests there with the module loaded, and print TAP.
#
# KERNEL is a folder as fetch-kernel.sh makes it. GPF_BUILD names the build, and each GPF_* variable
# reaches the tests, with GPF_GUEST_MODULE, which says that they may reload and reconfigure it.
# GPF_GUEST_ONLY picks tests by path. The kernel's messages go to console.log, beside the module.
set -euo pipefail

usage="usage: boot.sh KERNEL MODULE TEST..."
kernel=${1:?$usage}
here=$(dirname "$(realpath "$0")")
GPF_SOURCE=$(realpath "$here/../..")
GPF_BUILD=$(realpath "${GPF_BUILD:-$GPF_SOURCE/build}")
GPF_GUEST_MODULE=$(realpath "${2:?$usage}")
shift 2
console=$(dirname "$GPF_GUEST_MODULE")/console.log
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pack_initramfs() {
	local name test

	mkdir -p "$scratch/root/bin"
	cp /bin/busybox "$scratch/root/bin"
	cp -r "$here/init" "$kernel/modules" "$scratch/root"
	{
		for name in "${!GPF_@}"; do
			echo "export $name=${!name@Q}"
		done
		echo "set --"
		for test in "$@"; do
			[[ $test != *"${GPF_GUEST_ONLY:-}"* ]] || echo "set -- \"\$@\" ${test@Q}"
		done
	} >"$scratch/root/settings"
	(cd "$scratch/root" && find . | cpio --quiet -o -H newc) >"$scratch/initramfs"
}

# KASAN has checks of its own, under which ACPI's interpreter takes minutes.
options="slub_debug=FZP page_poison=1 init_on_alloc=0"
! grep -qx CONFIG_KASAN=y "$kernel/build/.config" || options="slub_debug=- acpi=off"

pack_initramfs "$@"
# Emulation behaves the same everywhere, and needs neither root nor /dev/kvm.
# This CPU has no fast string moves, which an emulator runs byte by byte.
qemu-system-x86_64 -accel tcg -cpu Nehalem -smp sockets=2 -m 1536 -nodefaults -display none \
	-no-reboot -nic none -serial "file:$console" -serial stdio \
	-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
	-kernel "$kernel/vmlinuz" -initrd "$scratch/initramfs" \
	-append "console=ttyS0 loglevel=5 panic=-1 oops=panic mitigations=off no_timer_check $options" \
	</dev/null | tee "$scratch/results"

echo "1..1"
if grep -q '^# guest: finished' "$scratch/results" &&
	! grep -Eaq 'WARNING:|BUG|Oops|Call Trace|blocked for more than' "$console"; then
	echo "ok 1 guest.finishes_without_a_kernel_warning"
else
	head -n 200 "$console" | sed 's/^/# /'
	echo "not ok 1 guest.finishes_without_a_kernel_warning"
	exit 1
fi
! grep -q '^not ok ' "$scratch/results"
