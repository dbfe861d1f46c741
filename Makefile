PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EVAL_VENV := .venv-eval
TIMED := jobs client page view decode_latency caption training eeg_input distillation growth export operations workers

.PHONY: install demo test test-slow test-eval test-gpu bench gallery lint constraints

install: $(VENV)/installed
	$(BIN)/mind2matter library add all

$(VENV)/installed: pyproject.toml constraints.txt package-lock.json hatch_build.py
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	if command -v npm > /dev/null; then npm ci --ignore-scripts --no-audit --no-fund; fi
	touch $@

demo: install
	$(BIN)/mind2matter demo --out out

test: install
	$(BIN)/pytest

test-slow: install test-eval
	$(BIN)/pytest -m 'slow and not eval_extra'

# The eval extra needs torchvision and torchaudio, which load only beside the torch of their own build.
test-eval: $(EVAL_VENV)/installed
	$(EVAL_VENV)/bin/pytest -m eval_extra

$(EVAL_VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(EVAL_VENV)
	grep -v '^torch==' constraints.txt > $(EVAL_VENV)/constraints.txt
	$(EVAL_VENV)/bin/python -m pip install --constraint $(EVAL_VENV)/constraints.txt \
		torch==2.14.1 torchvision==0.29.1 torchaudio==2.11.1 --editable '.[dev,eval]'
	touch $@

test-gpu: install
	$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("No CUDA device.")'
	$(BIN)/pytest -m gpu

# PEER is the path of a rasteriser built outside the repository; see docs/speed.md.
bench: install
	$(BIN)/python -m benchmarks.rasteriser $(if $(PEER),--peer '$(PEER)')
	for name in $(TIMED); do printf '\n## %s\n\n' $$name; $(BIN)/python -m benchmarks.$$name || exit; done

gallery: install
	$(BIN)/python -m benchmarks.gallery

lint: $(VENV)/installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without local suffixes: torch 2.13.0+cpu is torch 2.13.0 on a machine with CUDA.
constraints:
	echo '# The versions that the tests pass on; `make constraints` writes this file.' > constraints.txt
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' >> constraints.txt
