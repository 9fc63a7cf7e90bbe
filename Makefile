# Environments live outside the checkout: R CMD build would copy them.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pyembed
PYTHON ?= python3
# Never a test environment's own copy, which goes when that is rebuilt.
# Nor what the environment says: GitHub's machines set CONDA to a folder.
CONDA = $(firstword $(filter-out $(CACHE)/%,$(foreach name,micromamba mamba conda,\
	$(wildcard $(addsuffix /$(name),$(subst :, ,$(PATH))))) $(MAMBA_EXE) $(CONDA_EXE)))

# The tests' versions are locked for Linux on x86-64. Other systems get the newest.
NEWEST := $(filter-out Linux-x86_64,$(shell uname -s)-$(shell uname -m))
LOCK := tests/environment
CONDA_CREATE := $(if $(NEWEST),env create --file environment.yml,\
	create --override-channels --channel conda-forge --file $(LOCK)/conda.txt)
PIP_LOCK := $(if $(NEWEST),,--constraint $(LOCK)/pip.txt)
R_WITHOUT_DEPENDENCIES := r-marginaleffects=0.32.0 r-modelsummary=2.5.0 r-tables=0.9.31 r-tinytable=0.13.0

# An environment is brought up to date when its recipe changes, or another checkout last used it.
fingerprint = $(firstword $(shell (pwd; cat $(1)) | cksum))
DEMO_ENV := $(CACHE)/demo-env
TEST_ENV := $(CACHE)/test-env$(if $(NEWEST),-newest)
R_LIBRARY := $(TEST_ENV)/lib/R/library
CHECK := $(CACHE)/check
DEMO_STAMP := $(call fingerprint,pyproject.toml)
TEST_STAMP := $(call fingerprint,pyproject.toml $(if $(NEWEST),environment.yml,$(LOCK)/*.txt))
IN_ENV := env PATH="$(TEST_ENV)/bin:$$PATH" RETICULATE_PYTHON="$(TEST_ENV)/bin/python" \
	R_LIBS="$(R_LIBRARY)" PYTHONNOUSERSITE=1
# Two checks run at once, and idle threads of BLAS would spin on the other's core.
# The tests start many interpreters, and without cached bytecode each would compile the source again.
IN_TEST := $(IN_ENV) OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=

.PHONY: demo demo-r test lint test-python test-core test-manual test-examples test-r check-r benchmark r-help
.PHONY: docs outputs vignettes check-install test-newest test-lowest lock
.PHONY: demo-env test-env r-package r-tarball browser club-sandwich

demo: demo-env
	"$(DEMO_ENV)/bin/python" -m pyembed demo

demo-r: r-package
	$(IN_ENV) Rscript examples/state_of_the_union.R

test:
	$(MAKE) -j2 test-core check-r test-manual test-examples lint docs

test-newest:
	rm -rf "$(CACHE)/test-env-newest"
	$(MAKE) test NEWEST=yes

# The quick tests, at the lowest version of each package that pyembed declares, without torch or R.
LOWEST_ENV := $(CACHE)/test-env-lowest
LOWEST = $(shell awk -F, '$$4 ~ /^(|formats|languages)$$/ {print $$1 "==" $$3}' pyembed/requirements.csv)
LOWEST_STAMP := $(call fingerprint,pyembed/requirements.csv)
QUICK := archives bias corpus_files corpus_verbs counts delimited dictionaries embedding exports \
	further_inputs languages merged_cells pretrained readers tokenising untidy_files vector_files word_lists
test-lowest:
	@test -f "$(LOWEST_ENV)/ready-$(LOWEST_STAMP)" || { \
		echo "Installing into $(LOWEST_ENV)" && $(PYTHON) -m venv --clear "$(LOWEST_ENV)" && \
		"$(LOWEST_ENV)/bin/python" -m pip install --quiet --no-compile --only-binary :all: $(LOWEST) \
			gensim hypothesis openpyxl pytest && \
		touch "$(LOWEST_ENV)/ready-$(LOWEST_STAMP)"; }
	PYTHONDONTWRITEBYTECODE= "$(LOWEST_ENV)/bin/python" -m pytest -q $(QUICK:%=tests/python/test_%.py)

# It records the environment that test-newest last built.
lock:
	$(MAKE) test-env NEWEST=yes
	"$(CACHE)/test-env-newest/bin/python" -I $(LOCK)/lock.py

lint: r-package
	$(IN_ENV) ruff check
	$(IN_ENV) ruff format --check
	$(IN_ENV) mypy
	$(IN_ENV) lint-imports --no-cache
	$(IN_ENV) actionlint .github/workflows/test.yml
	$(IN_ENV) Rscript tests/lint/lint.R

# In three parts, which share out better between two cores.
MANUAL := tests/python/test_manual.py
EXAMPLES := $(patsubst %,tests/python/test_%.py,vignettes r report replication) pyembed/r
test-python: test-core test-manual test-examples

test-core: test-env
	$(IN_TEST) pytest -q $(addprefix --ignore=,$(MANUAL) $(EXAMPLES))

test-manual: r-package
	$(IN_TEST) pytest -q $(MANUAL)

test-examples: r-package browser
	$(IN_TEST) pytest -q $(EXAMPLES)

test-r: r-package club-sandwich
	cd tests && $(IN_ENV) Rscript testthat.R

# R CMD check runs the tests, one of which runs the examples. It lets a warning pass, so that is looked for.
check-r: r-tarball club-sandwich
	cd "$(CHECK)" && $(IN_TEST) PYEMBED_CHECKOUT="$(CURDIR)" _R_CHECK_TESTS_NLINES_=0 \
		_R_CHECK_SYSTEM_CLOCK_=false R CMD check --no-manual --no-examples --no-vignettes \
		pyembed_*.tar.gz
	@grep -h "^\[ FAIL" "$(CHECK)/pyembed.Rcheck/tests/testthat.Rout" | tail -n 1
	@! grep "^Status:.*WARNING" "$(CHECK)/pyembed.Rcheck/00check.log"

docs: test-env
	$(IN_ENV) zensical build --clean --strict
	@echo "The manual starts at output/site/index.html"

outputs: r-package
	$(IN_TEST) pytest -q --rewrite $(MANUAL) pyembed

vignettes: r-package
	$(IN_ENV) python tests/python/run_vignettes.py output/vignettes $(NAMES)

check-install: test-env
	$(IN_ENV) sh tests/install/check.sh

benchmark: r-package
	$(IN_ENV) python -m pip install --quiet --editable ".[benchmark]"
	$(IN_ENV) python benchmarks/run.py "$(TEXT)" $(ARGS)

r-help: test-env
	$(IN_ENV) Rscript r-bridge/help.R

r-package: r-tarball
	cd "$(CHECK)" && $(IN_ENV) R CMD INSTALL pyembed_*.tar.gz

r-tarball: test-env
	rm -rf "$(CHECK)" && mkdir -p "$(CHECK)"
	cd "$(CHECK)" && $(IN_ENV) R CMD build "$(CURDIR)"

# conda lacks clubSandwich. Debian's is plain R, so it is unpacked into the environment without
# the R that it depends on. The browser comes first, since apt cannot run twice at once.
club-sandwich: test-env browser
	@test -d "$(R_LIBRARY)/clubSandwich" || test "$$(id -u)" != 0 || ! command -v apt-get >/dev/null || \
		{ folder=$$(mktemp -d) && cd "$$folder" && apt-get update -qq && \
		apt-get download -qq r-cran-clubsandwich && dpkg -x ./*.deb . && \
		mv usr/lib/R/site-library/clubSandwich "$(R_LIBRARY)" && rm -rf "$$folder"; }

# The report's test needs Chromium, which conda lacks. Where it cannot be had, that test is skipped.
browser:
	@command -v chromium >/dev/null || test "$$(id -u)" != 0 || ! command -v apt-get >/dev/null || \
		{ apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium >/dev/null; }

demo-env:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "pyembed needs Python 3.11 or later. Name one: make demo PYTHON=python3.12"; exit 1; }
	@test -f "$(DEMO_ENV)/ready-$(DEMO_STAMP)" || { \
		echo "Installing into $(DEMO_ENV)" && \
		$(PYTHON) -m venv --clear "$(DEMO_ENV)" && \
		"$(DEMO_ENV)/bin/python" -m pip install --quiet --disable-pip-version-check --editable . && \
		touch "$(DEMO_ENV)/ready-$(DEMO_STAMP)"; }

# WEFE comes without its dependencies, because it would hold NumPy and SciPy at old versions.
# So do modelsummary and marginaleffects, which run on the R 4.4 that word2vec needs but have no build
# for it. Each is fetched apart, since conda would search for minutes for an R that suits them all.
test-env:
	@test -f "$(TEST_ENV)/ready-$(TEST_STAMP)" || test -n "$(CONDA)" || { \
		echo "This needs micromamba, mamba or conda, to install R. Get micromamba with"; \
		echo "'brew install micromamba', or as described at"; \
		echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"; \
		exit 1; }
	@test -f "$(TEST_ENV)/ready-$(TEST_STAMP)" || { \
		echo "Installing into $(TEST_ENV)" && rm -rf "$(TEST_ENV)" && \
		"$(CONDA)" $(CONDA_CREATE) --quiet --yes --prefix "$(TEST_ENV)" && \
		for package in $(R_WITHOUT_DEPENDENCIES); do \
			"$(CONDA)" create --quiet --yes --prefix "$(TEST_ENV)-apart" --override-channels \
				--channel conda-forge --no-deps $$package && \
			mv "$(TEST_ENV)-apart"/lib/R/library/* "$(R_LIBRARY)" && rm -rf "$(TEST_ENV)-apart" || exit 1; \
		done && \
		$(IN_ENV) python -m pip install --quiet $(PIP_LOCK) --editable ".[dev]" && \
		$(IN_ENV) python -m pip install --quiet --no-deps wefe==1.0.1 && \
		touch "$(TEST_ENV)/ready-$(TEST_STAMP)"; }
# reticulate runs this script whenever R starts Python. It takes seconds to look for Java, unused here.
	@rm -f "$(TEST_ENV)/etc/conda/activate.d/activate-r-base.sh"
