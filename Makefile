PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run setup test lint translations

run: setup
	@exec $(BIN)/python manage.py serve --port $(PORT)

setup: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs GNU gettext. The compiled catalogue is committed, so that running Inin does not.
translations: setup
	$(BIN)/python manage.py makemessages --locale ja --no-location --no-wrap --no-obsolete --ignore tests --ignore data
	$(BIN)/python manage.py compilemessages --locale ja --ignore .venv

.venv/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Inin needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@
