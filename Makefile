BIN := .venv/bin
PYTHON ?= $(or $(wildcard $(BIN)/python),python3)
# GPU=1 takes PyTorch's build for NVIDIA cards, and later installs keep to it.
GPU ?= $(if $(wildcard .venv/wants-gpu),1)
WANTS_GPU := $(if $(filter-out 0,$(GPU)),.venv/wants-gpu)

.PHONY: run test integration lint benchmarks

run: .venv/installed
	$(BIN)/kcdash

# Three workers keep two cores busy, since browser tests often wait. Threads of their own would only compete.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
		$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder -m "not integration"

integration: .venv/installed-dev
	$(BIN)/pytest -m integration

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-peers
	$(BIN)/python -m benchmarks

.venv/installed: requirements.txt pyproject.toml $(WANTS_GPU)
	$(PYTHON) scripts/install.py $(if $(WANTS_GPU),--gpu)
	touch $@

.venv/wants-gpu:
	mkdir -p .venv
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

.venv/installed-peers: .venv/installed-dev benchmarks/requirements.txt
	$(BIN)/pip install -r benchmarks/requirements.txt
	touch $@
