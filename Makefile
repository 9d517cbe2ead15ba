# Each target builds the package into .venv first.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -name '*.rs')

.PHONY: demo test lint bench tools

demo: .venv/.built
	$(BIN)/jadeica demo

test: .venv/.built .venv/.test-tools
	cargo test --locked
	$(BIN)/pytest

lint: .venv/.built .venv/.test-tools
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/stubtest jadeica._core

bench: .venv/.built .venv/.test-tools
	for script in peers scaling commands accuracy; do $(BIN)/python benches/$$script.py || exit; done

tools:
	@command -v cargo >/dev/null || { echo "Rust is missing: install it from https://rustup.rs"; exit 1; }
	@$(PYTHON) -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "Python 3.11 or later is missing, or lacks venv: install it from https://python.org" \
			"(Debian: apt install python3-venv), or name yours: make PYTHON=python3.12"; exit 1; }

$(BIN)/pip: | tools
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade 'pip>=25.1'

.venv/.built: $(SOURCES) | $(BIN)/pip
	@echo "Building jadeica. The first time takes a few minutes."
	$(BIN)/pip install --quiet --group build
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pip install --quiet --no-build-isolation --editable .
	touch $@

.venv/.test-tools: pyproject.toml | .venv/.built
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pip install --quiet --no-build-isolation --editable '.[all]' --group test
	touch $@
