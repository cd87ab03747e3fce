PYTHON ?= python3

.PHONY: build run test lint bench dist z3

build: z3
	cargo build --release --locked

run: build
	target/release/pathproof verify diagrams/cash_withdraw.xml specs/cash_withdraw.sofl

test: z3
	cargo test --locked

lint: z3
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo check --locked

bench: build
	cargo build --locked --example sketch
	$(PYTHON) tools/bench $(BENCH)

dist: z3
	$(PYTHON) tools/dist.py

z3:
	@$(PYTHON) tools/fetch_z3.py
