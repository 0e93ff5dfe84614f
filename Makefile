PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-cluster test-annotators test-slow

run: .venv/.installed  ## Train the sample, and print its scores and one tracked example
	$(BIN)/real-hpc run sample

test: .venv/.installed  ## Two files at a time, on a thread each
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-cluster: .venv/.installed  ## Every test on the two-node SLURM, the soak included
	$(BIN)/pytest -m cluster --ignore tests/graph/workers

test-annotators: .venv/.installed  ## flair and AllenNLP, whose environments take gigabytes
	$(BIN)/pytest -m slow tests/graph/workers

test-slow: .venv/.installed  ## What else is beyond CI's budget
	$(BIN)/pytest -m 'slow and not cluster' --ignore tests/graph/workers

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
