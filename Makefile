# Each target creates .venv if it must. To choose its Python: make env PYTHON=python3.12
# lab, test-colab, wheel, campaign and pack pass ARGS on: make campaign SCALE=gpu ARGS=--dry-run

# The first Python on the PATH from 3.$(1) to 3.13, which is the last that gensim has a wheel for.
find_python = $(shell for name in python3 python3.13 python3.12 python3.11; do \
    $$name -c 'import sys; sys.exit(not $(1) <= sys.version_info[1] <= 13)' 2>/dev/null && \
    echo $$name && break; done)
PYTHON ?= $(or $(call find_python,11),python3)
COLAB_PYTHON ?= $(or $(call find_python,12),$(error Name a Python 3.12 or 3.13 in COLAB_PYTHON))
PAIRS ?= 380000 3800000
SCALE ?= cpu
PORT ?= 8000
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
COLAB := .venv-colab
BIOME := node_modules/.bin/biome
SITE := _build/html/index.html
ONE_THREAD := OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: help env book pdf serve lab lint test test-gpu test-browser test-colab wheel check-rouge \
    benchmark campaign pack readme screenshot constraints

help:
	@echo "make book          execute the notebooks and build the site in _build/html"
	@echo "make pdf           print the site as one file, _build/sumbook.pdf, with Chromium"
	@echo "make serve         serve the built site on this machine"
	@echo "make lab           open the chapters in JupyterLab"
	@echo "make test          lint, check types, run the tests, verify the published figures"
	@echo "make test-gpu      run the GPU tests, on a stand-in if this machine has no GPU"
	@echo "make test-browser  build the site, and test every page in Chromium"
	@echo "make test-colab    run the tests and a chapter on Colab's versions, in .venv-colab"
	@echo "make wheel         install a wheel outside the checkout, and try it"
	@echo "make lint          only lint and check types"
	@echo "make env           only create .venv"
	@echo "make campaign      run and publish what the book lacks at SCALE: cpu, gpu or paper"
	@echo "make pack          pack the code and a corpus for a GPU node with no network"
	@echo "make check-rouge   compare our ROUGE with the reference scorer"
	@echo "make benchmark     time training and decoding, scoring, preparation and the browser"
	@echo "make readme        put the published figures into the README"
	@echo "make screenshot    take the README's picture of the site"
	@echo "make constraints   pin the versions that are now in .venv"

env: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) install.py --venv $(VENV)

$(COLAB)/.installed: pyproject.toml constraints-colab.txt
	$(COLAB_PYTHON) install.py --venv $(COLAB) --pins constraints-colab.txt --torch cuda --extra tests

$(BIOME): package.json package-lock.json
	@command -v npm >/dev/null || { \
	    echo "Linting the JavaScript needs npm. Install Node.js, which includes it." >&2; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

book: env
	$(BIN)/sumbook build

$(SITE):
	$(MAKE) book

pdf: book
	$(BIN)/python benchmarks/pdf.py

serve: $(SITE) env
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

$(BIN)/jupyter-lab: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[lab]'
	@touch $@

lab: $(BIN)/jupyter-lab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter-lab book/chapters $(ARGS)

lint: env $(BIOME)
	$(BIOME) lint --error-on-warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(ONE_THREAD) $(BIN)/pytest -n 2 --dist loadfile
	$(BIN)/sumbook verify

test-gpu: env
	if $(BIN)/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available())'; then \
	    $(ONE_THREAD) $(BIN)/pytest -n 2 -m gpu; \
	else for card in T4 A100; do \
	    $(ONE_THREAD) $(BIN)/python -m tests.stand_in $$card $(BIN)/pytest -n 2 -m gpu || exit; \
	done; fi

test-browser: book $(BIN)/jupyter-lab
	$(ONE_THREAD) $(BIN)/pytest -n 2 --dist loadfile tests/browser

test-colab: $(COLAB)/.installed
	$(ONE_THREAD) $(COLAB)/bin/pytest -n 2 --dist loadfile --ignore tests/site/test_labs.py $(ARGS)
	rm -rf _build/test-colab
	$(ONE_THREAD) $(COLAB)/bin/sumbook run rush2015 --out _build/test-colab

wheel: env
	$(BIN)/python tests/try_wheel.py $(ARGS)

campaign: env
	$(BIN)/sumbook campaign --scale "$(SCALE)" $(ARGS)

pack: env
	$(BIN)/python benchmarks/pack.py $(ARGS)

readme: env
	{ sed '/<!-- findings -->/q' README.md && $(BIN)/python -m sumbook.display.pages.findings && \
	  sed -n '/<!-- .findings -->/,/<!-- headline -->/p' README.md && $(BIN)/sumbook export && \
	  sed -n '/<!-- .headline -->/,$$p' README.md; } > $(VENV)/README.md
	mv $(VENV)/README.md README.md

screenshot: book
	$(BIN)/python benchmarks/screenshot.py

check-rouge: env
	$(BIN)/python benchmarks/check_rouge.py

benchmark: book
	$(BIN)/python benchmarks/peer.py
	$(BIN)/python benchmarks/throughput.py --device cpu
	$(BIN)/python benchmarks/articles.py
	$(BIN)/python benchmarks/gpu_estimates.py
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/preparation.py $(PAIRS)
	$(BIN)/python benchmarks/browser.py

# To move a pin: upgrade the package in .venv, run `make test book`, then `make constraints`.
# What depends on the platform (torch's build and its GPU libraries) is left for pip to choose.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > $(VENV)/frozen.txt
	{ echo "# The tested versions, written by 'make constraints'. pyproject.toml says what to install."; \
	  grep == $(VENV)/frozen.txt | grep -Eiv '^(nvidia-|cuda-|triton=|setuptools=)' | sed 's/+.*//'; \
	} > constraints.txt
