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
    "cat(setequal(plot(saved[[3]])$data$estimate, saved[[3]]$table$estimate))"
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
  expect_match(paste(printed, collapse = " "), paste0("at ", python, ".*numba +missing.* FALSE"))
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
  expect_false(loads_in_r(python, output = FALSE))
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
    sections <- vapply(pages[[name]], attr, "", "Rd_tag")
    expect_true("\\seealso" %in% sections, label = paste(name, "has related functions"))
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

test_that("that Python comes before an active or nearby one, but after the user's choice", {
  withr::local_dir(top <- withr::local_tempdir())
  withr::local_envvar(R_USER_DATA_DIR = top, RETICULATE_PYTHON = NA)
  for (folder in c(own_environment(), ".venv")) run_python("-m", "venv", "--without-pip", folder)
  file.create(file.path(own_environment(), "ready"))
  withr::local_envvar(PYTHON_SESSION_INITIALIZED = NA, VIRTUAL_ENV = file.path(top, ".venv"))
  used <- "invisible(has_torch()); cat(reticulate::py_exe())"
  expect_match(run_in_new_r(used), "pyembed/python/bin/python$", all = FALSE)
  chosen <- run_in_new_r("reticulate::use_virtualenv('./.venv', required = TRUE)", used)
  expect_match(chosen, ".venv/bin/python$", all = FALSE)
})

test_that("an Intel Mac gets the last versions that have wheels for it", {
  capped <- c("numba>=0.61,<0.63", "numpy>=1.26,<2")
  expect_in(capped, wanted_packages("neural", "x86_64-apple-darwin20"))
  expect_no_match(wanted_packages("neural", "aarch64-apple-darwin20"), "<")
})

test_that("attaching pyembed leaves other packages' functions working", {
  usual <- c("tidymodels", "tokenizers", "tidytext", "tm", "quanteda", "igraph", "insight")
  for (package in usual) skip_if_not(nzchar(system.file(package = package)), "needs more packages")
  printed <- run_in_new_r(
    "detach(package:pyembed)",
    sprintf("suppressMessages(library(%s))", usual),
    "before <- mget(getNamespaceExports('pyembed'), globalenv(), 'function', list(NULL), TRUE)",
    "before <- Filter(function(x) !is.null(x) && !identical(environment(x), baseenv()), before)",
    "before <- Filter(function(x) !identical(x, stats::smooth), before)", # a generic's default
    "suppressMessages(library(pyembed))",
    "theirs <- function(x) environment(x)$theirs %||% x",
    "stopifnot(length(before) > 12, mapply(identical, before, lapply(mget(",
    "  names(before), inherits = TRUE), theirs)))",
    "rows <- data.frame(truth = factor(c(1, 1, 2, 2)), guess = factor(c(1, 2, 2, 2)))",
    "cat(accuracy(rows, truth, guess)$.estimate, accuracy(truth = truth, estimate = guess,",
    "  data = rows)$.estimate, metric_set(accuracy)(rows, truth, estimate = guess)$.estimate, '')",
    "cat(count_words('two words'), nrow(generate(specify(mtcars, mpg ~ wt), 2, 'bootstrap')), '')",
    "cat(get_weights(lm(mpg ~ wt, mtcars, weights = cyl))[1], similarity(make_ring(4))[1, 3], '')",
    "toy <- as_embedding(rbind(she = c(1, 0), he = c(0, 1)))",
    "cat(similarity(toy, 'she', 'she'), count_words(as_corpus('a a b'))$count, '')",
    "cat(normalize(Matrix::Matrix(rbind(c(1, 3, 0)), sparse = TRUE))[1, 2])"
  )
  expect_identical(printed, "0.75 0.75 0.75 2 64 6 1 1 2 1 0.75")
})
