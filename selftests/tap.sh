# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by test scripts. A script defines functions named test_*, and ends with run_tests.
# Each test runs under `set -e`, in an empty folder of its own, with a queue folder of its own.

SELFTESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
GPF_SOURCE=$(dirname "$SELFTESTS")
GPF_BUILD=${GPF_BUILD:-$GPF_SOURCE/build}
PATH=$GPF_BUILD/bin:$PATH
KSFT_SKIP=4
export GPF_BUILD GPF_SOURCE
unset "${!GPU_PRINTF_@}"

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*" >"$skip_reason"
	exit 0
}

skip_all() {
	echo "TAP version 13"
	echo "1..0 # SKIP $*"
	exit $KSFT_SKIP
}

# expect_equal WANTED GOT
expect_equal() {
	[ "$1" = "$2" ] || fail "line ${BASH_LINENO[0]}: wanted '$1', got '$2'"
}

# expect_match REGEX FILE
expect_match() {
	grep -Eaq -- "$1" "$2" || fail "line ${BASH_LINENO[0]}: no '$1' in $2: $(head -c 2000 "$2")"
}

expect_empty() {
	[ ! -s "$1" ] || fail "line ${BASH_LINENO[0]}: $1 is not empty: $(head -c 2000 "$1")"
}

# expect_status STATUS COMMAND...: leaves the output in the files out and err
expect_status() {
	local wanted=$1 got=0

	shift
	"$@" >out 2>err || got=$?
	[ "$got" = "$wanted" ] || fail "$*: status $got, not $wanted: $(head -c 2000 err)"
}

# wait_until COMMAND...: for a minute at most
wait_until() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

# For a test that builds as a user would, and so cannot link with the sanitizers' build.
use_plain_build() {
	GPF_BUILD=${GPF_PLAIN_BUILD:-$GPF_BUILD}
	PATH=$GPF_BUILD/bin:$PATH
}

run_one() {
	set -eE -o pipefail
	trap 'echo "line $LINENO: $BASH_COMMAND failed" >&2' ERR
	trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true' EXIT
	cd "$2"
	export GPU_PRINTF_DIR=$2/queues
	"$1"
}

# run_tests [NAME...]
run_tests() {
	local names=("$@") number=0 failed=0 name scratch status

	[ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_)
	echo "TAP version 13"
	echo "1..${#names[@]}"
	for name in "${names[@]#test_}"; do
		number=$((number + 1))
		scratch=$(mktemp -d -p /dev/shm gpf-test.XXXXXX)
		skip_reason=$scratch/.skip
		(run_one "test_$name" "$scratch") >"$scratch/.log" 2>&1 </dev/null
		status=$?
		if [ $status != 0 ]; then
			sed 's/^/# /' "$scratch/.log"
			echo "not ok $number $name"
			failed=1
		elif [ -f "$skip_reason" ]; then
			echo "ok $number $name # SKIP $(cat "$skip_reason")"
		else
			echo "ok $number $name"
		fi
		rm -rf "$scratch"
	done
	return $failed
}
