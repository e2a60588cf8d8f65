PYTHON ?= python3
BIN := .venv/bin
# Where Python may not cache its bytecode, every job would start seconds later.
COMPILE := $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
# uv installs several times faster than pip, but does not read pip's own settings.
INSTALL = $(BIN)/uv pip install --system-certs $(COMPILE) --python $(BIN)/python $(1) \
	|| $(BIN)/python -m pip install $(1)
# Building one of these takes a compiler and up to an hour, so a missing wheel fails at once.
WHEELS := $(addprefix --only-binary=,lightgbm llvmlite matplotlib mujoco numba numpy pandas pillow \
	pyarrow pydantic-core python-calamine scikit-learn scipy statsmodels)
PINNED = $(call INSTALL,$(WHEELS) --requirement .venv/pins.txt --editable .)
UNPINNED = echo "The pinned versions cannot be installed here, so the nearest that can are tried." \
	"Results may differ in their last digits."; \
	$(call INSTALL,$(WHEELS) --editable '.[compare$(,)control$(,)dev$(,)docs$(,)hdf5$(,)parquet$(,)slurm]')
ADVICE = echo "The installation failed; the cause is above. If the network is not at fault, a" \
	"library has no wheel for this Python or machine. Delete .venv and run" \
	"'make PYTHON=python3.11', on 64-bit Linux or macOS." >&2; exit 1
PICTURES = PATH="$(abspath $(BIN)):$$PATH" PYTHONPATH=tests python docs/make_pictures.py
, := ,

.PHONY: all quick test lint install pins docs site manual record

all: install
	$(BIN)/snakemake --cores 8

quick: install
	$(BIN)/snakemake --cores 8 all sensitivity --profile profiles/quick

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The manual as a site, in docs/_build/index.html. Its pictures are made afresh by the examples.
docs: site
	$(PICTURES) docs/_build/_images

site: install
	rm -rf docs/reference/generated
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs docs/_build

# Rewrite the pictures and the command reference that the repository's own copy of the manual shows.
manual: install
	$(PICTURES) docs/images
	$(BIN)/typer statecodes.cli.main utils docs --name statecodes --title Commands \
		--output docs/reference/commands.md

# Make this run's tables the record in data/expected, and rewrite the results that the manual quotes.
record: all
	$(BIN)/python docs/write_results.py --from-run

install: .venv/installed

.venv/installed: envs/environment.yaml pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	sed -n 's/^      - //p' envs/environment.yaml > .venv/pins.txt
	@$(PINNED) || { $(UNPINNED); } || { $(ADVICE); }
	$(BIN)/python -m compileall -q src
	touch $@

# Rewrite the pins from pyproject.toml. They move only where they must, or with UPGRADE=--upgrade.
pins:
	sed -n 's/^      - //p' envs/environment.yaml > .venv/pins.txt
	$(BIN)/uv pip compile --system-certs --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate $(UPGRADE) --output-file .venv/pins.txt pyproject.toml
	{ sed '/^  - pip:/q' envs/environment.yaml; sed 's/^/      - /' .venv/pins.txt; } > .venv/pinned.yaml
	mv .venv/pinned.yaml envs/environment.yaml
