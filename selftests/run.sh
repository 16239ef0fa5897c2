#!/bin/bash
# SPDX-License-Identifier: MIT
# Run tests that print TAP, and end with "N passed, N failed, N skipped".
# A test that exits badly or runs short of its plan has failed, whatever it printed.
set -u

KSFT_SKIP=4
limit=${GPF_TEST_TIMEOUT:-600}
passed=0 failed=0 skipped=0
failures=()
scratch=$(mktemp -d -p /dev/shm gpf-run.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
unset "${!GPU_PRINTF_@}"

count() {
	grep -Eaci -- "$1" "$scratch/log"
}

for test in "$@"; do
	echo "# selftests: $test"
	start=$SECONDS
	GPU_PRINTF_DIR=$scratch/queues timeout -k 10 "$limit" "$test" </dev/null 2>&1 |
		tee "$scratch/log" | grep -Eav --line-buffered '^# +(RUN|OK) '
	status=${PIPESTATUS[0]}
	rm -rf "$scratch/queues"

	bad=$(count '^not ok ')
	skips=$(count '^ok .*# SKIP')
	good=$(($(count '^ok ') - skips))
	planned=$(awk -F '[. ]+' '/^1\.\./ { sum += $2 } END { print sum + 0 }' "$scratch/log")
	ran=$((good + skips + bad))
	if [ "$status" = $KSFT_SKIP ] && [ $bad = 0 ]; then
		skips=$((skips ? skips : 1))
	elif [ $bad = 0 ] && [[ $status != 0 || $ran != "$planned" || $ran = 0 ]]; then
		echo "not ok $test: status $status after $ran of $planned tests"
		bad=1
	fi

	[ $bad = 0 ] || failures+=("$test")
	passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + skips))
	echo "# $test took $((SECONDS - start)) s"
done

[ $failed = 0 ] || printf '# failed: %s\n' "${failures[@]}"
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ]
