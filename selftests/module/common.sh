# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the scripts that need the module.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tool/common.sh"
# shellcheck source=selftests/guest/pins.sh
. "$SELFTESTS/guest/pins.sh"

[ -r /dev/gpu_printf ] || skip_all "cannot open /dev/gpu_printf: is the module loaded?"

need_guest() {
	[ -n "${GPF_GUEST_MODULE:-}" ] || skip "it reconfigures the machine, so it runs only in the guest"
}

# set_parameter NAME VALUE
set_parameter() {
	echo "$2" >"/sys/module/gpu_printf/parameters/$1"
}

# What `printer lines 3` printed as $pid
three_lines() {
	printf "pid $pid line %d\n" 0 1 2
}
