# SPDX-License-Identifier: MIT

BENCHES += bench-stock
bench-stock: $(B)/stock
	@$<
