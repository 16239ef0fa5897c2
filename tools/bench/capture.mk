# SPDX-License-Identifier: MIT

BENCHES += bench-capture

bench-capture: $(B)/capture_lines $(O)/bin/gpu-printf
	@tools/bench/capture.sh $^
