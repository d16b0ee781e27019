# Each target creates .venv if it must. To choose its Python: make env PYTHON=python3.12
PYTHON ?= python3
PAIRS ?= 38000 380000
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
UNFINISHED := $(VENV)/.unfinished
ONE_THREAD := OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: help env book test lint check-rouge benchmark constraints

help:
	@echo "make book         execute the notebooks and build the site in _build/html"
	@echo "make test         lint, check types, run the tests, verify the published figures"
	@echo "make lint         only lint and check types"
	@echo "make env          only create .venv"
	@echo "make check-rouge  compare our ROUGE with the reference scorer"
	@echo "make benchmark    time the scorer, and the preparation of PAIRS made-up pairs"
	@echo "make constraints  pin the versions that are now in .venv"

env: $(INSTALLED)

# An environment that is broken, or whose first install never ended, is made anew. A working one
# is updated in place.
$(INSTALLED): pyproject.toml constraints.txt
	@if [ -e $(UNFINISHED) ] || ! $(BIN)/python -m pip --version >/dev/null 2>&1; then \
	    $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	        echo "Sumbook needs Python 3.11 or later. Name one: make PYTHON=python3.11 env" >&2; \
	        exit 1; }; \
	    echo "Creating $(VENV)"; \
	    $(PYTHON) -m venv --clear $(VENV) && touch $(UNFINISHED); \
	fi
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@rm -f $(UNFINISHED)
	@touch $@

book: env
	$(BIN)/sumbook build

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(ONE_THREAD) $(BIN)/pytest -n 2 --dist loadfile
	$(BIN)/sumbook verify

check-rouge: env
	$(BIN)/python benchmarks/check_rouge.py

benchmark: env
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/preparation.py $(PAIRS)

# To move a pin: upgrade the package in .venv, run `make test book`, then `make constraints`.
# What depends on the platform (torch's build and its GPU libraries) is left for pip to choose.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > $(VENV)/frozen.txt
	{ echo "# The tested versions, written by 'make constraints'. pyproject.toml says what to install."; \
	  grep == $(VENV)/frozen.txt | grep -Eiv '^(nvidia-|cuda-|triton=|setuptools=)' | sed 's/+.*//'; \
	} > constraints.txt
