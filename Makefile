# Every target sets up what it needs, inside .venv. The machine needs only Python 3.11 or newer.
PYTHON ?= python3
RUN = PATH="$$PWD/.venv/bin:$$PATH"

.PHONY: synth setup test e2e demo docs bench lock

synth: setup
	$(RUN) cdktf synth

setup:
	@$(PYTHON) gkestack/toolchain/bootstrap.py
	@.venv/bin/gkestack setup
	@.venv/bin/python -m compileall -qq gkestack constructs_lib

test: setup
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy main.py stacks constructs_lib gkestack benchmarks docs .github/workflows/comment.py
	$(RUN) pytest -n 4 --dist worksteal -m "not e2e"

e2e: setup
	$(RUN) pytest -n 8 --dist worksteal -m e2e

demo: setup
	$(RUN) python -m tests.demo

docs: setup
	$(RUN) python -m docs.generate

bench: setup
	$(RUN) python -m benchmarks

# Rewrites Pipfile.lock and package-lock.json. Run it on Python 3.11, the oldest that they must serve.
lock: setup
	$(RUN) python -m gkestack.toolchain.relock
