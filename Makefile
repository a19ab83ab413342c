PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
SOURCES := setup.py $(shell find csrc src -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxd')
INSTALL := $(BIN)/pip install --quiet --no-build-isolation --editable .
STUBBED := $(subst /,.,$(patsubst src/%.pyi,%,$(shell find src -name '*.pyi')))
# A stub may leave out what Python code does not use: mypy refuses any use of that.
STUBTEST := --concise --mypy-config-file pyproject.toml --allowlist .ci/stubtest-allowlist \
	--ignore-missing-stub --ignore-disjoint-bases
TESTING := $(VENV)/built $(VENV)/extra-test

.PHONY: demo test bench lint fuzz sanitize wheel platforms pictures api docs clean

demo: $(VENV)/built
	$(BIN)/pyraster demo -o demo.png

test: $(TESTING)
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

bench: $(TESTING) $(VENV)/extra-bench
	MUJOCO_GL=egl $(BIN)/pytest -s bench/test_mujoco.py
	$(BIN)/pytest bench --ignore bench/test_mujoco.py

lint: $(TESTING) $(VENV)/extra-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	MYPYPATH=src $(BIN)/stubtest $(STUBTEST) $(STUBBED)
	$(BIN)/cython-lint $(filter %.pyx %.pxd,$(SOURCES))
	$(BIN)/clang-format --dry-run --Werror $(filter %.c %.h,$(SOURCES)) tests/native/*.c

fuzz: $(TESTING) $(VENV)/extra-fuzz
	.ci/fuzz

# These three run scripts of the same names in .ci/, which say what they need.
sanitize wheel platforms: $(TESTING)
	.ci/$@

pictures: $(TESTING)
	$(BIN)/python docs/pictures

api: $(TESTING)
	$(BIN)/python docs/write_api.py

docs: $(VENV)/extra-docs
	$(BIN)/mkdocs build

clean:
	rm -rf build dist $(VENV)/built
	find src -name '*.so' -delete

$(VENV)/tools:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "setuptools>=77" "Cython>=3.1" "numpy>=2"
	touch $@

# pip compiles everything afresh, so after the first time only what changed is built.
$(VENV)/built: $(VENV)/tools pyproject.toml $(SOURCES)
	$(if $(filter-out $(SOURCES),$?),$(INSTALL),$(BIN)/python setup.py --quiet build_ext --inplace)
	touch $@

# The name finds the install above, so only the extra's packages are fetched.
$(VENV)/extra-%: pyproject.toml | $(VENV)/built
	$(BIN)/pip install --quiet "pyraster3d[$*]"
	touch $@
