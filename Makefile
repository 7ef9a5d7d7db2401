PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-text lint

demo: .venv/.installed
	$(BIN)/wuglab analyze examples/data --out demo/analysis
	$(BIN)/wuglab simulate examples/demo.toml --out demo/simulation

test: .venv/.installed-test
	$(BIN)/pytest -n auto --dist loadfile

# The extra `text`, with two small models from Hugging Face.
test-text: .venv/.installed-test .venv/.installed-text
	$(BIN)/python -c "import sentence_transformers"
	$(BIN)/pytest tests/text/test_models.py

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
