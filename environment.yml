# The environment that `make test` builds: R from conda-forge, Python packages from pyproject.toml.
name: pyembed
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - micromamba  # reticulate refuses a conda-style Python unless it finds a conda program
  - r-base=4.4
  - r-reticulate
  - r-ggplot2
  - r-testthat
  - r-lintr
  - r-roxygen2
  - r-withr
  - r-matrix
  # The packages that the tests and benchmarks compare with.
  - fasttext
  - r-text2vec
  - r-word2vec
  - r-quanteda
  - r-glmnet
  - r-tidytext
  - rpy2
  - libopenblas
