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
PAGE_CHECKS = .ci/page
.DEFAULT_GOAL = run

.PHONY: run test lint lint-page clean

# Only the protocol may reach stdout, and only the engine may read stdin.
run: $(VENV)/.engine
	@$(BIN)/anyply warm $(WARM) </dev/null >&2
	@$(BIN)/anyply $(ARGS)

test: $(VENV)/.tests
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# mypy needs the package in a folder of its own name.
lint: $(VENV)/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@link=$$(mktemp -d) && ln -s "$(CURDIR)" $$link/anyply && \
	  MYPYPATH=$$link $(BIN)/mypy -p anyply; status=$$?; rm -r $$link; exit $$status

# The board's page. Only this target needs Node.
lint-page: $(PAGE_CHECKS)/node_modules/.package-lock.json
	$(PAGE_CHECKS)/node_modules/.bin/biome check --error-on-warnings \
	  --config-path $(PAGE_CHECKS)/biome.json $(ARGS) tools/web/page/*.js tools/web/page/*.ts
	$(PAGE_CHECKS)/node_modules/.bin/tsc --project $(PAGE_CHECKS)

$(PAGE_CHECKS)/node_modules/.package-lock.json: $(PAGE_CHECKS)/package-lock.json
	cd $(PAGE_CHECKS) && npm ci --ignore-scripts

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
	rm -rf $(PAGE_CHECKS)/node_modules
