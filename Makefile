PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test fuzz lint lint-js schema screenshot

run: .venv/run.stamp
	exec $(BIN)/pensrv serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest $(ARGS)

fuzz: .venv/dev.stamp
	PYTHONPATH=tests:tests/tablets $(BIN)/python tests/fuzz/fuzz.py $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/stamp
	npm run --silent lint

screenshot: .venv/dev.stamp
	PYTHONPATH=tests:tests/recognizer $(BIN)/python tests/web/screenshot.py docs

node_modules/stamp: package.json
	npm install --no-audit --no-fund
	touch $@

schema: .venv/run.stamp
	$(BIN)/python -m pensrv_protocol.schema > docs/protocol.schema.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "pensrv needs Python 3.15 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -e .
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -e '.[dev]'
	touch $@ .venv/run.stamp
