PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
PYTEST := -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
SEED ?= 1

.PHONY: install demo test-fast test test-long faults bench lint format constraints translations specs migration

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable '.[dev]'
	$(BIN)/python -m compileall -q contracts libs services
	touch $@

demo: install
	$(BIN)/counterfoil demo

test-fast: install
	$(BIN)/python $(PYTEST) -m 'not long and not servers'

test: install
	rm -rf .coverage && mkdir .coverage
	PYTHONPATH=$(CURDIR)/tests/coverage $(BIN)/python $(PYTEST) -m 'not long'
	$(BIN)/python -m tests.coverage.report

test-long: install
	$(BIN)/python -m pytest -m long

faults: install
	$(BIN)/python -m tests.faults.storm --seed $(SEED)

bench: install
	$(PIP_INSTALL) --quiet --editable '.[benchmark]'
	$(BIN)/python -m tests.benchmarks.workflows
	$(BIN)/python -m tests.benchmarks.footprint
	$(BIN)/python -m tests.benchmarks.long_ledgers
	$(BIN)/python -m tests.benchmarks.bursts
	$(BIN)/python -m tests.benchmarks.figures

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: install
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .

constraints:
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --extra dev --extra benchmark \
		--python-version 3.11 --no-header --no-annotate --output-file constraints.txt

translations: install
	$(BIN)/python -m tests.tools.translations

specs: install
	$(BIN)/python -m tests.tools.specs

# make migration SERVICE=arr-ingest NAME="remember the sender"
migration: install
	$(BIN)/python -m tests.tools.migration $(SERVICE) "$(NAME)"
