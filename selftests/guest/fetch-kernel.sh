#!/bin/bash
# SPDX-License-Identifier: MIT
# Unpack the Debian kernel whose headers META_PACKAGE names. Nothing is installed, since headers can
# depend on their image, which would become the kernel that this machine boots. FOLDER receives:
#   vmlinuz   the image
#   build     what modules are built against
#   modules   the drivers that the guest needs, numbered in the order to load them
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

meta=${1:?usage: fetch-kernel.sh META_PACKAGE FOLDER}
folder=$(realpath -m "${2:?usage: fetch-kernel.sh META_PACKAGE FOLDER}")

depends() {
	apt-cache depends --important "$1" | awk -v wanted="$2" '$2 ~ wanted { print $2 }'
}

if ! headers=$(depends "$meta" '^linux-headers-') || [ -z "$headers" ]; then
	echo "apt does not know $meta: the guest needs Debian 12's sources, and apt-get update" >&2
	exit 1
fi
version=${headers#linux-headers-}
mapfile -t parts < <(depends "$headers" '^linux-(headers|kbuild)-')

rm -rf "$folder"
mkdir -p "$folder/image" "$folder/modules"
cd "$folder"
apt-get -qq -o APT::Sandbox::User="$(id -un)" download "linux-image-$version" "$headers" "${parts[@]}"
for package in linux-headers-*.deb linux-kbuild-*.deb; do
	dpkg-deb -x "$package" .
done
ln -s "usr/src/$headers" build
sed -i "s|/usr/src/|$folder/usr/src/|" build/Makefile

dpkg-deb -x linux-image-*.deb image
mv "image/boot/vmlinuz-$version" vmlinuz
# Of some 4,000 drivers, these folders hold all that ours depend on.
find image -name '*.ko*' -regextype egrep \
	! -regex '.*/(virtio|9p|netfs|fscache|vgem|gpu/drm)/[^/]*' -delete
depmod -b image "$version"
modprobe -a -d image -S "$version" -C /dev/null --show-depends virtio_pci 9pnet_virtio 9p vgem |
	awk '$1 == "insmod" && !seen[$2]++ { print ++count + 10, $2 }' |
	while read -r number driver; do
		xz -dcf "$driver" >"modules/$number-$(basename "$driver" .xz)"
	done
rm -rf image ./*.deb
