# What the tests need: R from conda-forge, Python packages from pyproject.toml.
# `make test` installs the versions in tests/environment, so after a change here run `make lock`.
name: pyembed
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - micromamba  # reticulate refuses a conda-style Python unless it finds a conda program
  - pytorch-cpu  # pip would take the build for GPUs, of several GB
  - r-base=4.4
  - r-reticulate
  - r-generics
  - r-ggplot2
  - r-magrittr
  - r-matrix
  - r-r6
  - r-stringi
  - r-zeallot
  - rpy2
  - libopenblas  # without it rpy2 falls back to a slower way of calling R
  - actionlint
  - pandoc
  - r-lintr
  - r-processx
  - r-remotes
  - r-rmarkdown
  - r-roxygen2
  - r-testthat
  - r-withr
  # The packages that the tests and benchmarks compare with, or mix with.
  - fasttext
  - r-broom
  - r-fixest
  - r-glmnet
  - r-haven
  - r-igraph
  - r-keras  # only its R side: TensorFlow is not installed
  - r-quanteda
  - r-text2vec
  - r-tidymodels
  - r-tidytext
  - r-tm
  - r-word2vec
  # For modelsummary, marginaleffects and clubSandwich: see the Makefile.
  - r-checkmate
  - r-formula
  - r-parameters
  - r-performance
  - r-sandwich
