# Every target sets up what it needs, inside .venv. The machine needs only Python 3.11 or newer.
PYTHON ?= python3

.PHONY: synth setup

synth: setup
	.venv/bin/cdktf synth

setup: .venv/installed
	@.venv/bin/gkestack setup

.venv/installed: Pipfile $(wildcard Pipfile.lock)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Name a Python of 3.11 or newer: make PYTHON=python3.11")'
	test -e $@ || $(PYTHON) -m venv --clear .venv
	rm -f $@
	.venv/bin/python -m pip install --quiet pipenv
	PIPENV_VENV_IN_PROJECT=1 PIPENV_IGNORE_VIRTUALENVS=1 .venv/bin/python -m pipenv install
	touch $@
