VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN = $(VENV)/Scripts
# The tests write their own files as UTF-8.
test: export PYTHONUTF8 = 1
else
PYTHON ?= python3
BIN = $(VENV)/bin
endif
.DEFAULT_GOAL = run

.PHONY: run test lint clean

# Only the protocol may reach stdout, and only the engine may read stdin.
run: $(VENV)/.engine
	@$(BIN)/anyply warm $(WARM) </dev/null >&2
	@$(BIN)/anyply $(ARGS)

test: $(VENV)/.tests
	$(BIN)/pytest -n auto $(ARGS)

# mypy needs the package in a folder of its own name.
lint: $(VENV)/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@link=$$(mktemp -d) && ln -s "$(CURDIR)" $$link/anyply && \
	  MYPYPATH=$$link $(BIN)/mypy -p anyply; status=$$?; rm -r $$link; exit $$status

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -m venv $(VENV) </dev/null >&2

$(VENV)/.engine: setup.cfg | $(VENV)/pyvenv.cfg
	@$(BIN)/python -m pip install --quiet --editable . </dev/null >&2
	@touch $@

$(VENV)/.tests: setup.cfg | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@ $(VENV)/.engine

clean:
	rm -rf $(VENV) build *.egg-info .mypy_cache .pytest_cache .ruff_cache .hypothesis
