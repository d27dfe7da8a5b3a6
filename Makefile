PYTHON ?= python3
BIN := .venv/bin

.PHONY: prove test lint

prove: .venv/installed
	@$(BIN)/analytic-check prove

test: .venv/installed-test
	$(BIN)/python -m pytest -q -n auto

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: setup.cfg
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/installed-test: .venv/installed
	$(BIN)/python -m pip install -q -e ".[test,lint]"
	@touch $@
