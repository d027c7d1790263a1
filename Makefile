# A front for CMake. Each target first installs what it lacks: system packages with apt, and Python
# packages into .deps/. docs/testing.md lists the targets.

SHELL := /bin/bash
JOBS ?= $(shell nproc)
VENV := $(CURDIR)/.deps/venv
ACTIONLINT := $(or $(shell command -v actionlint),.deps/actionlint/bin/actionlint)
export PATH := $(VENV)/bin:$(PATH)

PACKAGES_BUILD := gcc libc6-dev cmake ninja-build pkg-config libsleef-dev libminizip-dev \
                  zlib1g-dev libjansson-dev
PACKAGES_PYTHON := python3-dev python3-venv
PACKAGES_TEST := $(PACKAGES_BUILD) g++ git libcmocka-dev libdlpack-dev pocl-opencl-icd \
                 ocl-icd-opencl-dev libclblast-dev oclgrind luajit
PACKAGES_CLANG := clang libclang-rt-dev llvm
PACKAGES_LINT := clang-format clang-tidy shellcheck libeigen3-dev libomp-dev
PACKAGES_AARCH64 := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
PACKAGES_WINDOWS := gcc-mingw-w64-x86-64-posix wine wine64 clang lld ccache bzip2 xz-utils \
                    libdlpack-dev pocl-opencl-icd
PACKAGES_MACOS := llvm lld libcmocka-dev libdlpack-dev
PACKAGES_RELEASE := abigail-tools

WITH_PYTHON := -DTENON_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python
WITH_TESTS := -DTENON_BUILD_TESTS=ON -DTENON_WERROR=$(if $(CI),ON,OFF)
# No build type, so that these flags alone apply.
WITH_CLANG := $(WITH_TESTS) -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None \
              '-DCMAKE_C_FLAGS=-O1 -gline-tables-only'
, := ,
LAYERS := 'opencl|oclgrind|standin|nvrtc'
SIZE_LIMIT := 5000000
C_FILES = $(shell git ls-files '*.c' '*.h' '*.inc' '*.cl' '*.cpp')

configure = cmake -S . -B $1 -G Ninja --log-level=NOTICE $2
compile = cmake --build $1 --parallel $(JOBS) $2
run_tests = ctest --test-dir $1 --parallel $(JOBS) --output-on-failure --no-tests=error $2
run_pytest = PYTHONPATH=build/python:tests/python $1 -m pytest -q -p torch_required tests/python -k $2
# NumPy 1.26 has the older of the two ABIs that the extension reads, and no wheels past Python 3.12.
OLD_NUMPY := $(shell python3 -c 'import sys; sys.exit(sys.version_info >= (3, 13))' 2>/dev/null && \
                     echo .deps/numpy-1.26)
run_old_numpy = PYTHONPATH=.deps/numpy-1.26:build/python python -m pytest -q \
                tests/python/exchange/test_ndarrays.py

.PHONY: all bench python compare test test-programs test-layers test-drivers test-sanitize \
        test-races test-aarch64 test-windows test-macos test-fetch test-old-numpy lint types format \
        size abi abi-record gpu-check gpu-bundle packages torch clean
.NOTPARALLEL:

all:
	@tools/require $(PACKAGES_BUILD)
	$(call configure,build)
	$(call compile,build,--target tenon_cli)

bench: all
	build/bin/tenon bench --quick

python: all $(VENV)/installed
	$(call configure,build,$(WITH_PYTHON))
	$(call compile,build,--target tenon_python)

compare: python
	tools/compare

test-programs: $(VENV)/installed
	@tools/require $(PACKAGES_TEST)
	$(call configure,build,$(WITH_TESTS) $(WITH_PYTHON))
	$(call compile,build)

test: test-programs $(OLD_NUMPY) $(if $(CI),torch)
	$(call run_tests,build,-LE $(LAYERS))
	$(call run_pytest,python,'not torch')
	$(call run_pytest,"$$(tools/torch-python || echo python)",torch)
	$(if $(OLD_NUMPY),$(run_old_numpy))

test-old-numpy: python .deps/numpy-1.26
	$(run_old_numpy)

test-layers: test-programs
	$(call run_tests,build,-L $(LAYERS))

test-drivers: test-programs
	tools/test-drivers $(DRIVERS)

test-sanitize:
	@tools/require $(PACKAGES_TEST) $(PACKAGES_CLANG)
	$(call configure,build-sanitize,$(WITH_CLANG) -DTENON_SANITIZE=address$(,)undefined \
	       -DTENON_EMULATE_AVX512=ON)
	$(call compile,build-sanitize)
	$(call run_tests,build-sanitize,-R '\.avx512$$|unload.cpu|gpu_(memory|cuda|faults).standin' -E large)
	TENON_TEST_SAMPLE=1 $(call run_tests,build-sanitize,-L 'generic|avx2|neon' -E large)

test-races:
	@tools/require $(PACKAGES_TEST) $(PACKAGES_CLANG)
	$(call configure,build-races,$(WITH_CLANG) -DTENON_SANITIZE=thread)
	$(call compile,build-races,--target test_sharing test_callers test_sort gpu_tour gpu_memory cuda_standin)
	TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
	$(call run_tests,build-races,-R 'test_sharing|test_callers|test_sort.generic|gpu_memory.standin')

test-aarch64: | .deps/arm64
	@tools/require $(PACKAGES_BUILD) $(PACKAGES_AARCH64)
	$(call configure,build-aarch64,$(WITH_TESTS) -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake)
	$(call compile,build-aarch64)
	TENON_TEST_SAMPLE=1 $(call run_tests,build-aarch64,-L neon -E 'large|soak|faults|sharing|fork')

test-windows: $(VENV)/installed
	@tools/require $(PACKAGES_BUILD) $(PACKAGES_WINDOWS)
	JOBS=$(JOBS) tools/test-windows

test-macos: $(VENV)/installed .deps/macos/bin/clang
	@tools/require $(PACKAGES_BUILD) $(PACKAGES_MACOS)
	JOBS=$(JOBS) tools/test-macos

test-fetch:
	@tools/require $(PACKAGES_TEST)
	tests/install/check fetch build-fetch

lint: $(VENV)/installed | $(ACTIONLINT)
	@tools/require $(PACKAGES_TEST) $(PACKAGES_LINT)
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $$(git grep -l '^#!/bin/bash')
	$(ACTIONLINT) .github/workflows/*.yml
	ruff check
	ruff format --check
	python tools/check-includes.py
	$(call configure,build-lint,$(WITH_TESTS) $(WITH_PYTHON) -DTENON_BUILD_BENCH=ON)
	python tools/tidy.py build-lint

types: python
	mypy build/python/tenon python/generate.py bench/compare tools/*.py
	PYTHONPATH=build/python python -m mypy.stubtest tenon

format: $(VENV)/installed
	@tools/require clang-format
	@clang-format -i $(C_FILES)
	ruff format

size: all
	@strip -o build/stripped.so build/lib/libtenon.so
	@bytes=$$(stat -c %s build/stripped.so); \
	echo "The stripped libtenon.so has $$bytes bytes, of at most $(SIZE_LIMIT)"; \
	test $$bytes -lt $(SIZE_LIMIT)

abi abi-record:
	@tools/require $(PACKAGES_BUILD) abigail-tools
	$(call configure,build-debug,-DCMAKE_BUILD_TYPE=Debug)
	$(call compile,build-debug,--target tenon)
	tools/abi $(if $(filter abi,$@),check,record) build-debug/lib/libtenon.so

gpu-check gpu-bundle:
	tools/$@

# All that any target needs, at once, but for what comes through micromamba, which a machine may lack.
packages: $(VENV)/installed torch .deps/macos/bin/clang | .deps/arm64
	@tools/require $(PACKAGES_TEST) $(PACKAGES_CLANG) $(PACKAGES_LINT) $(PACKAGES_AARCH64) \
	               $(PACKAGES_WINDOWS) $(PACKAGES_MACOS) $(PACKAGES_RELEASE)

torch: $(VENV)/installed
	@tools/torch-python --install >/dev/null

$(VENV)/installed: tools/requirements.txt tests/python/requirements.txt
	@tools/require $(PACKAGES_PYTHON)
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check $(addprefix -r ,$^)
	@touch $@

.deps/numpy-1.26: | $(VENV)/installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
	    --target $@ 'numpy==1.26.*'

.deps/arm64:
	tools/unpack arm64 $@ libcmocka-dev libcmocka0 libsleef-dev libsleef3

.deps/macos/bin/clang: tools/macos-toolchain | $(VENV)/installed
	@tools/require $(PACKAGES_BUILD) $(PACKAGES_MACOS)
	tools/macos-toolchain .deps/macos

.deps/actionlint/bin/actionlint:
	tools/conda-create .deps/actionlint actionlint=1.7.12

clean:
	rm -rf build build-*/
