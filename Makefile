PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-bounds test-lowest lint docs figures

demo: .venv/.installed
	mkdir -p demo
	$(BIN)/shiftpoint simulate steps --output demo/sales.csv
	$(BIN)/shiftpoint detect demo/sales.csv --plot demo/sales.png

test: lint
	$(BIN)/pytest -n auto

# Cached kernels would run unchecked, so these are compiled into a folder of their own.
test-bounds: .venv/.installed-dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/build/checked $(BIN)/pytest -n auto

# The oldest versions that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv
	.venv-lowest/bin/uv pip install --python .venv-lowest --resolution lowest-direct --editable ".[dev]"
	.venv-lowest/bin/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/site

# The peers get environments of their own. Choose tables with TABLES="impact gate".
figures: .venv-peers/.installed
	.venv-peers/bin/python -m benchmarks --install
	.venv-peers/bin/python -m benchmarks $(TABLES)

# One at a time: a peer that does not install costs only its tables, and is tried again next time.
.venv-peers/.installed: pyproject.toml benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --editable .
	-grep -v '^#' benchmarks/peers.txt | xargs -n 1 .venv-peers/bin/python -m pip install --quiet && touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
