PYTHON ?= python3
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))

R_FILES = $(shell find * -name '*.R')

.PHONY: demo test lint

# Needs only Python 3.11 or newer.
demo: .venv/installed
	.venv/bin/docsieve demo

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "docsieve needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --editable .
	touch $@

ifneq ($(CONDA),)
RUN = PATH="$(CURDIR)/.env/bin:$$PATH"

.env/installed: environment.yml pyproject.toml
	rm -rf .env
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.env" --file environment.yml
	.env/bin/python -m pip install --quiet --editable ".[r,dev]"
	touch $@

test: lint
	$(RUN) Rscript -e 'testthat::test_dir("tests/testthat", stop_on_failure = TRUE)'
	$(RUN) pytest

lint: .env/installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) LINTR_ERROR_ON_LINT=true Rscript -e 'for (file in commandArgs(TRUE)) print(lintr::lint(file))' $(R_FILES)
else
.venv/dev-installed: .venv/installed
	.venv/bin/python -m pip install --editable ".[dev]"
	touch $@

test: lint
	.venv/bin/pytest -m "not r and not torch"
	@echo "Left out: lintr, testthat and the tests that need R or torch. To run them, install micromamba,"
	@echo "mamba or conda, and run make test again."

lint: .venv/dev-installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
endif
