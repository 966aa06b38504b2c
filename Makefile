PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# DVC's stages run whichever `python` comes first.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: install repro test test-all test-cluster test-extras bench starters

install: .venv/installed
	@$(BIN)/python -m metafas.faces.model_files > /dev/null

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[all,dev]'
	touch $@

repro: install
	$(BIN)/dvc repro

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# Also every benchmark, method and ablation through DVC, at a tiny size.
test-all: test
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m slow

# The pipeline on a disposable Kubernetes cluster. It needs root on Debian; see docs/cluster.md.
test-cluster: install
	sh tests/cluster/run.sh

# Each extra alone in a new environment, at its newest versions and at its oldest.
test-extras: install
	$(BIN)/pytest tests/extras/test_extras.py --numprocesses 2

# Each feature beside its peer; see docs/speed.md. It needs Linux, and nothing else running.
bench: install
	$(BIN)/python -m benchmarks

# Make the detectors that come with metafas again, from their sources; see docs/starter.md.
starters: install
	$(BIN)/python -m starters build/starters
