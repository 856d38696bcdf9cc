# Each target installs what it needs into the checkout: .venv/, node_modules/ and .tools/.
PYTHON ?= python3
SHELL := bash
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest -n 2
NODE_IS_RECENT := node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 22019 ? 1 : 0)'

export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/node/bin:$(CURDIR)/.tools/actionlint/bin:$(PATH)

.PHONY: run test test-real test-corpus lint demo bench rig node actionlint

run: .venv/installed
	rm -rf .example
	cp -R examples/blog .example
	cd .example && ../$(BIN)/pressline run
	cd .example && ../$(BIN)/pressline status

test: rig
	$(PYTEST)

test-real: rig
	bash tests/drafts/install-generators.sh
	bash tests/real/install.sh
	$(BIN)/pytest -m real

test-corpus: rig
	@test -d "$$PRESSLINE_CORPUS" || { echo "Set PRESSLINE_CORPUS to the folder that holds the corpus."; exit 2; }
	$(PYTEST) -m 'corpus and not real'

lint: .venv/installed-dev actionlint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	actionlint .github/workflows/*.yml
	$(BIN)/zizmor --offline --quiet .github/workflows

demo: rig
	$(BIN)/python -m tests.demo

bench: rig
	$(BIN)/python -m benchmarks

rig: .venv/installed-dev node_modules/.installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Use Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/installed

node_modules/.installed: package.json package-lock.json | node
	npm ci --loglevel=error && touch $@

# $(call conda,FOLDER,PACKAGE,WHAT TO INSTALL INSTEAD)
conda = if command -v micromamba >/dev/null; \
	then echo "Installing $(2) into .tools/$(1)"; \
		micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/$(1)" --channel conda-forge $(2); \
	else echo "Install $(3), or micromamba to have it fetched for you."; exit 2; fi

node:
	@$(NODE_IS_RECENT) 2>/dev/null || $(call conda,node,nodejs=24,Node 22.19 or later)

actionlint:
	@command -v actionlint >/dev/null || $(call conda,actionlint,actionlint,actionlint)
