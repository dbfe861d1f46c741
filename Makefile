PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test test-slow test-gpu bench lint constraints

install: $(VENV)/installed
	$(BIN)/mind2matter library add all

$(VENV)/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/mind2matter demo --out out

test: install
	$(BIN)/pytest

test-slow: install
	$(BIN)/pytest -m slow

test-gpu: install
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[gpu]'
	$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("No CUDA device.")'
	$(BIN)/pytest -m gpu

# PEER is the path of a rasteriser built outside the repository; see docs/rasteriser.md.
bench: install
	$(BIN)/python -m benchmarks.rasteriser $(if $(PEER),--peer '$(PEER)')
	$(BIN)/python -m benchmarks.jobs

lint: $(VENV)/installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without local suffixes: torch 2.13.0+cpu is torch 2.13.0 on a machine with CUDA.
constraints:
	echo '# The versions that the tests pass on; `make constraints` writes this file.' > constraints.txt
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' >> constraints.txt
