PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test integration lint benchmarks

run: .venv/installed
	$(BIN)/kcdash

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not integration"

integration: .venv/installed-dev
	$(BIN)/pytest -m integration

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
