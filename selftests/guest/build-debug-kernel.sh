#!/bin/bash
# SPDX-License-Identifier: MIT
# Build the debug guest's kernel in FOLDER/build, from Debian's source tarball and debug.config.
set -euo pipefail

folder=$(realpath -m "${1:?usage: build-debug-kernel.sh FOLDER}")
options=$(dirname "$(realpath "$0")")/debug.config
tarball=${KERNEL_TARBALL:-/usr/src/linux-source-6.12.tar.xz}
unset MAKEFLAGS MAKELEVEL

kernel_make() {
	make -s -C "$folder/source" O="$folder/build" "$@"
}

if [ ! -d "$folder/source" ]; then
	mkdir -p "$folder/unpacking"
	tar -xf "$tarball" -C "$folder/unpacking" --strip-components=1
	mv "$folder/unpacking" "$folder/source"
fi

kernel_make tinyconfig >/dev/null
"$folder/source/scripts/kconfig/merge_config.sh" -m -O "$folder/build" \
	"$folder/build/.config" "$options" >/dev/null
kernel_make olddefconfig
if grep '^CONFIG_' "$options" | grep -Fvxf "$folder/build/.config" >&2; then
	echo "$options: the kernel did not take the options above" >&2
	exit 1
fi

kernel_make -j"${JOBS:-$(nproc)}" bzImage modules

# The same names as fetch-kernel.sh leaves, with every driver built in.
cp "$folder/build/arch/x86/boot/bzImage" "$folder/vmlinuz"
mkdir -p "$folder/modules"
