PYTHON ?= python3
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))

R_FILES = $(shell find R python tests vignettes benchmarks -name '*.R' -o -name '*.Rmd')
# R CMD build would copy every environment in this folder before it read .Rbuildignore.
R_PACKAGE = .Rbuildignore DESCRIPTION LICENSE NAMESPACE R app man pyproject.toml python tests vignettes

# Without bytecode, each of the tests' many Python processes would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs test lint test-python test-lowest test-r test-wheel tarball man

# Needs only Python 3.11 or newer.
demo: .venv/installed
	.venv/bin/docsieve demo

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "docsieve needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --editable .
	touch $@

# The oldest Python and libraries that pyproject.toml allows. uv fetches that Python if need be.
LOWEST ?= $(CURDIR)/.venv-lowest
TESTS ?=
test-lowest:
	$(PYTHON) -m venv "$(LOWEST)/uv"
	"$(LOWEST)/uv/bin/python" -m pip install --quiet "uv>=0.8"
	"$(LOWEST)/uv/bin/uv" venv --quiet --clear --seed --python 3.11 "$(LOWEST)/tests"
	"$(LOWEST)/uv/bin/uv" pip install --quiet --python "$(LOWEST)/tests" \
		--resolution lowest-direct --editable ".[dev]"
	PATH="$(LOWEST)/tests/bin:$$PATH" OMP_NUM_THREADS=1 pytest --doctest-ignore-import-errors \
		-m "not r and not torch and not ollama and not wheel" $(TESTS)

ifneq ($(CONDA),)
# Tests run side by side, so OpenMP's threads would only spin while they wait for a core.
RUN = PATH="$(CURDIR)/.env/bin:$$PATH" RETICULATE_PYTHON="$(CURDIR)/.env/bin/python" OMP_NUM_THREADS=1

.env/installed: environment.yml pyproject.toml
	rm -rf .env
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.env" --file environment.yml
	@# In one prefix, Ollama loads llama.cpp's libraries and crashes.
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/.env/llama.cpp" --override-channels \
		--channel conda-forge "llama.cpp=*=cpu*"
	ln -s ../llama.cpp/bin/llama-server .env/bin/llama-server
	.env/bin/python -m pip install --quiet --editable ".[r,dev]"
	touch $@

test: .env/installed
	$(MAKE) --jobs=2 --keep-going test-python lint test-wheel test-r docs

docs: .env/installed
	$(RUN) mkdocs build --strict

test-python: .env/installed
	$(RUN) pytest -m "not wheel" --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 10

test-wheel: .env/installed
	$(RUN) pytest tests/test_wheel.py

tarball: .env/installed
	rm -rf dist/r
	mkdir -p dist/r/docsieve
	cp -R $(R_PACKAGE) dist/r/docsieve
	cd dist/r && $(RUN) R CMD build docsieve > build.log 2>&1 || { cat build.log; exit 1; }

# The vignette has just run, for the tarball. stm is not on conda-forge, so it may be missing.
test-r: tarball
	echo 'options(repos = character())' > dist/r/offline.R
	cd dist/r && $(RUN) R_PROFILE_USER="$$PWD/offline.R" _R_CHECK_FORCE_SUGGESTS_=false \
		_R_CHECK_TESTS_NLINES_=0 R CMD check --no-manual --no-vignettes *.tar.gz > check.log 2>&1; \
		cat check.log
	grep -Eq '^Status: (OK|[0-9]+ NOTEs?)$$' dist/r/check.log
	grep '^\[ FAIL' dist/r/docsieve.Rcheck/tests/testthat.Rout | tail -1

man: .env/installed
	$(RUN) Rscript -e 'roxygen2::roxygenise()'

lint: .env/installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) LINTR_ERROR_ON_LINT=true Rscript -e 'pkgload::load_all(helpers = FALSE, quiet = TRUE)' \
		-e 'for (file in commandArgs(TRUE)) print(lintr::lint(file))' $(R_FILES)
else
.venv/dev-installed: .venv/installed
	.venv/bin/python -m pip install --editable ".[dev]"
	touch $@

test: lint docs
	.venv/bin/pytest -m "not r and not torch and not ollama" --doctest-ignore-import-errors
	@echo "Left out: the R package, and the tests that need R, torch or Ollama. To run them, install micromamba,"
	@echo "mamba or conda, and run make test again."

docs: .venv/dev-installed
	.venv/bin/mkdocs build --strict

lint: .venv/dev-installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
endif
