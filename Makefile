# Each target installs what it needs into $(VENV), at the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint example-db benchmark

# A first experiment, on the synthetic demo corpus.
demo: $(VENV)/core.installed
	$(BIN)/avp run --fusion prediction
	$(BIN)/avp compare

# Tests that need real corpora run if AVP_TEST_DATA names their folder, and are skipped if not.
test: $(VENV)/test.installed
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile $(ARGS)

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

example-db: $(VENV)/core.installed
	$(BIN)/python scripts/example_database.py

benchmark: $(VENV)/test.installed
	$(if $(DATA),,$(error Name the folder of real corpora: make benchmark DATA=path))
	$(BIN)/python benchmarks/run.py --data "$(DATA)"

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core.installed: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	@touch $@

$(VENV)/%.installed: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[$*]"
	@touch $@
