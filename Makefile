ifeq ($(OS),Windows_NT)
$(error Refstudy does not run on Windows itself. Run `wsl --install` in PowerShell, and use the Linux terminal that it adds)
endif

PYTHON ?= python3
# PyTorch takes several gigabytes. `make demo EXTRAS=` does without it, and so without training.
# So does a machine that it has no wheel for.
EXTRAS ?= [models]
BIN := .venv/bin
# An install with extras has a mark of its own, so that it still happens after one without.
INSTALLED := .venv/.installed$(if $(EXTRAS),-extras)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
ON_SERVICES := test_services.py test_whole_job.py studies game jobs recruiting mturk prolific console reports judgments \
	corpus experiments inventory library withdrawals browser/test_paid.py browser/test_game.py browser/test_console_journey.py
# These start real servers or read all of RefCOCO, so test-system runs them and test stays under ten minutes.
SLOW := corpus/test_real_data.py demo/test_demo.py game/test_sockets.py jobs/test_workers.py studies/test_simulate.py

.PHONY: install demo test test-browser test-services test-system faults lint bench

install: $(INSTALLED)

demo: install
	$(BIN)/python manage.py demo $(ARGS)

test: .venv/.developing node_modules/.package-lock.json
	$(PYTEST) $(addprefix --ignore tests/,system browser $(SLOW)) $(ARGS)

test-browser: .venv/.developing node_modules/.package-lock.json
	$(PYTEST) -o testpaths=tests/browser $(ARGS)

test-services: export REFSTUDY_TEST_SERVICES = 1
test-services: .venv/.developing node_modules/.package-lock.json
	$(PYTEST) -o testpaths='$(addprefix tests/,$(ON_SERVICES))' $(ARGS)

test-system: .venv/.developing node_modules/.package-lock.json
	$(PYTEST) -o testpaths='$(addprefix tests/,system $(SLOW))' $(ARGS)

faults: .venv/.developing
	$(BIN)/python -m tests.faults $(ARGS)

lint: export REFSTUDY_HOME = .venv/lint-home
lint: .venv/.developing node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run
	node_modules/.bin/eslint evalsite

bench: .venv/.developing
	set -e; for name in $(or $(ARGS),$(basename $(notdir $(wildcard benchmarks/bench_*.py)))); do \
		$(BIN)/python -m benchmarks.$$name; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing Refstudy$(EXTRAS) into .venv. The first time can take some minutes."
	@$(BIN)/python install.py '$(EXTRAS)' $(PIP)
	@touch $@ .venv/.installed

.venv/.developing: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing Refstudy and its test tools into .venv ..."
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/.installed .venv/.installed-extras

node_modules/.package-lock.json: package-lock.json
	@if command -v npm >/dev/null; then npm ci --no-audit --no-fund; \
	else echo "npm is missing: the accessibility tests will be skipped, and make lint cannot finish."; fi
