PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
LEAK_FREE := ccrcc_mirna ccrcc_mrna ccrcc_mrna_qnn ccrcc_mirna_metastasis brain_mri colon_bhho \
	breast_bhho nsclc_qbm

.PHONY: run test test-slow lint bench reproduce results reference constraints

run: .venv/base.stamp
	$(BIN)/qbench run configs/quickstart.yaml

test: lint
	$(BIN)/pytest -n auto --dist worksteal

test-slow: .venv/dev.stamp
	$(BIN)/pytest -m slow

lint: .venv/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# One topic alone: make bench TOPICS=dense
bench: .venv/bench.stamp
	$(BIN)/python -m benchmarks $(TOPICS)

reproduce: .venv/base.stamp
	$(BIN)/qbench run configs/published/*.yaml $(LEAK_FREE:%=configs/%.yaml)
	$(BIN)/python scripts/reproduction_page.py > docs/reproduction.md

# Every committed table, and the README's figure.
results: reproduce
	$(BIN)/qbench run configs/*.yaml
	cp results/ccrcc_mirna/figures/difference-mcc.png docs/images/

reference: .venv/base.stamp
	$(BIN)/python scripts/reference_page.py > docs/reference.md

constraints: .venv/dev.stamp
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
		--extra dev --extra bench --no-header --no-annotate --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/%.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@ .venv/base.stamp
