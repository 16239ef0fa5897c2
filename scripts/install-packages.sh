#!/bin/bash
# SPDX-License-Identifier: MIT
# Install what is missing of some groups of packages.txt. Elsewhere than on Debian 12, name it.
set -euo pipefail

[ $# -gt 0 ] || { echo "usage: install-packages.sh GROUP..." >&2; exit 2; }

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

is_debian_12() {
	grep -qsx ID=debian /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

missing=()
while read -r group packages; do
	[[ " $* " = *" $group "* ]] || continue
	for package in $packages; do
		is_installed "$package" || [[ " ${missing[*]} " = *" $package "* ]] ||
			missing+=("$package")
	done
done <"$(dirname "$0")/packages.txt"
[ ${#missing[@]} -gt 0 ] || exit 0

if ! is_debian_12; then
	echo "This is not Debian 12, so nothing is installed. If a step fails, it needs one of" \
		"these, as Debian names them: ${missing[*]}" >&2
	exit 0
fi

as_root=()
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
		exit 1
	fi
	as_root=(sudo)
fi

echo "Installing ${missing[*]}"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends -y "${missing[@]}" >/dev/null
