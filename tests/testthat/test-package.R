test_that("objects work after saveRDS, in a new process", {
  corpus <- as_corpus(planted_texts())
  embedding <- train_word2vec(corpus, dim = 8)
  neighbours <- nearest(embedding, "she")
  path <- withr::local_tempfile()
  saveRDS(list(corpus, embedding, quick_study(corpus), neighbours), path)
  printed <- run_in_new_r(
    sprintf("saved <- readRDS(%s)", deparse(path)),
    "retrained <- train_word2vec(saved[[1]], dim = 8, progress = FALSE)",
    "cat(identical(retrained, saved[[2]]), identical(nearest(saved[[2]], 'she'), saved[[4]]), '')",
    "cat(inherits(plot(saved[[3]]), 'ggplot'))"
  )
  expect_identical(printed, "TRUE TRUE TRUE")
})

test_that("a Python without the core's packages is named, with the fix", {
  folder <- withr::local_tempdir()
  run_python("-m", "venv", "--without-pip", folder)
  python <- file.path(folder, "bin", "python")
  printed <- run_in_new_r("as_corpus('a b')", env = paste0("RETICULATE_PYTHON=", python))
  fix <- paste("install_pyembed.*", python, "-m pip install numba")
  expect_match(paste(printed, collapse = " "), fix)
  printed <- run_in_new_r("cat(doctor())", env = paste0("RETICULATE_PYTHON=", python))
  expect_match(paste(printed, collapse = " "), paste0("at ", python, ".*numba +missing.*FALSE$"))
})

# `make check-install` runs install_pyembed() itself, which takes minutes.
test_that("the Python of install_pyembed() is preferred once it is complete", {
  withr::local_envvar(R_USER_DATA_DIR = withr::local_tempdir())
  dir.create(file.path(own_environment(), "bin"), recursive = TRUE)
  python <- file.path(own_environment(), "bin", "python")
  file.create(python)
  expect_false(identical(preferred_python(), python))
  file.create(file.path(own_environment(), "ready"))
  expect_identical(preferred_python(), python)
  expect_error(install_pyembed("keras"), "can hold", class = "pyembed_error")
})

test_that("every export has a help page whose example runs", {
  pages <- tools::Rd_db("pyembed")
  aliases <- unlist(lapply(pages, function(page) {
    unlist(Filter(function(part) attr(part, "Rd_tag") == "\\alias", page))
  }))
  expect_setequal(setdiff(getNamespaceExports("pyembed"), aliases), character())
  withr::local_pdf(NULL)
  for (name in setdiff(names(pages), c("pyembed-package.Rd", "reexports.Rd"))) {
    script <- withr::local_tempfile()
    tools::Rd2ex(pages[[name]], script)
    expect_no_warning(utils::capture.output(source(script, new.env(), print.eval = TRUE)))
  }
})

test_that("the example script runs the demo's study", {
  checkout <- Sys.getenv("PYEMBED_CHECKOUT", test_path("..", ".."))
  script <- file.path(checkout, "examples", "state_of_the_union.R")
  skip_if_not(file.exists(script), "the example script is not part of the built package")
  code <- parse(script)
  withr::local_dir(withr::local_tempdir())
  small <- new.env()
  small$bias_over_time <- function(..., budget) bias_over_time(..., budget = 6e5, replicates = 0)
  expect_output(eval(code, small), "1990-2026")
  expect_true(file.exists("pyembed-demo.png"))
  demo <- run_python("-m", "pyembed", "demo", "--budget=6e5", "--replicates=0", "--quiet")
  printed <- vapply(strsplit(trimws(grep("^ *\\w+ \\d{4}-", demo, value = TRUE)), " +"), `[`, "", 3)
  expect_identical(printed, sprintf("%.3f", as.vector(as.matrix(small$trend))))
})
