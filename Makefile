PYTHON ?= python3
SUITE ?= speed
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/.installed
	mkdir -p demo
	$(BIN)/shiftpoint simulate steps --output demo/sales.csv
	$(BIN)/shiftpoint detect demo/sales.csv --plot demo/sales.png

test: lint
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/site

# The peers get an environment of their own. Choose with SUITE=bayes_speed or CASES="mean rbf".
bench: .venv-peers/.installed
	.venv-peers/bin/python -m benchmarks.$(SUITE) $(CASES)

.venv-peers/.installed: pyproject.toml benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --editable . --requirement benchmarks/peers.txt
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
