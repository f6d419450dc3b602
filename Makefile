# The interpreter of .python-version if it is installed, and otherwise the default one.
# The lookup runs outside this directory, where pyenv would reject a .python-version that it lacks.
PYTHON ?= $(shell for name in python$$(cat .python-version) python3; do \
	(cd / && $$name -c 'import sys; print(sys.executable)') 2>/dev/null && break; done)
VENV ?= .venv
TEST_EXTRAS ?= dev
BIN = $(VENV)/bin
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python
PACKAGE = __init__.py __init__.pyi common corpora textprep selection clustering llm taxonomy reporting storage flows editing web estimator cli

# uv installs no bytecode, so each process would otherwise compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: $(BIN)/microclust
	$(BIN)/microclust demo

# Many tests wait for a server, a browser or the disk, so three workers fill two cores.
test: $(BIN)/pytest
	$(BIN)/pytest -q -n 3

# mypy and import-linter cannot follow the package-dir mapping of pyproject.toml, so they use symbolic links.
lint: $(BIN)/pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typecheck/microclust
	ln -sf $(abspath $(PACKAGE)) build/typecheck/microclust
	$(BIN)/mypy
	PYTHONPATH=build/typecheck $(BIN)/lint-imports --no-cache --no-logo

# wordllama has no wheel for Python 3.14 or later. microclust reads its data files and never imports it,
# so the 3.13 wheel replaces a source build that needs a C++ compiler.
$(VENV)/excluded.txt: .python-version
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) --python-version 3.13 --no-deps --no-config "wordllama<0.5"
	echo wordllama > $@

$(BIN)/microclust: pyproject.toml $(VENV)/excluded.txt
	$(INSTALL) --excludes $(VENV)/excluded.txt --editable .
	touch $@

$(BIN)/pytest: pyproject.toml $(VENV)/excluded.txt
	$(INSTALL) --excludes $(VENV)/excluded.txt --editable ".[$(TEST_EXTRAS)]"
	touch $@
