test_that("a store and a cache give the numbers of memory", {
  folder <- withr::local_tempdir()
  path <- file.path(folder, "texts.csv")
  utils::write.csv(planted_texts(), path, row.names = FALSE)
  in_memory <- read_corpus(path)
  read_corpus(path, store = file.path(folder, "store"))
  stored <- read_corpus(file.path(folder, "store"))
  expect_null(stored$ids)
  expect_identical(summary(stored), summary(in_memory))
  expect_identical(tokens(stored, 7), tokens(in_memory, 7))
  expect_identical(passages(stored, "pilot"), passages(in_memory, "pilot"))
  expect_identical(train_glove(stored, dim = 4, memory = 1e-6), train_glove(in_memory, dim = 4))
  expected <- quick_study(in_memory)
  for (run in 1:2) {
    expect_identical(quick_study(stored, cache = file.path(folder, "cache")), expected)
  }
  expect_length(list.files(file.path(folder, "cache")), 24)
  unlink(file.path(folder, "store"), recursive = TRUE)
  expect_error(count_words(stored), "is gone", class = "pyembed_error")
})

test_that("a Dask scheduler's address gives the same numbers", {
  skip_if_not(reticulate::py_module_available("distributed"), "needs Dask")
  cluster <- reticulate::import("distributed")$LocalCluster(
    n_workers = 1L, threads_per_worker = 1L, host = "127.0.0.1", dashboard_address = "127.0.0.1:0"
  )
  withr::defer(cluster$close())
  texts <- planted_texts()
  expect_identical(quick_study(texts, workers = cluster$scheduler_address), quick_study(texts))
})

test_that("metadata, word lists and ambiguous dates work from R", {
  folder <- withr::local_tempdir()
  writeLines("she flies", file.path(folder, "a.txt"))
  about <- data.frame(name = "a", date = as.Date("1660-05-03"))
  expect_identical(read_corpus(folder, metadata = about)$metadata$date, "1660-05-03")
  expect_identical(read_words(file.path(folder, "a.txt")), c("she", "flies"))
  torn <- as_corpus(c("a", "b"), time = c("1949/50", "1960"))
  expect_error(train_periods(torn, 10), "between 1949 and 1950")
})

test_that("Ctrl-C stops a study, and R goes on", {
  skip_on_os("windows")
  script <- withr::local_tempfile(lines = c(
    "library(pyembed)",
    "texts <- data.frame(year = 1900, text = rep('she flies he cooks', 20))",
    "tryCatch(train_periods(texts, budget = 1e12), interrupt = function(e) cat('stopped '))",
    "cat(reticulate::import('threading')$active_count() <= 2, nrow(count_words(texts)))"
  ))
  rscript <- file.path(R.home("bin"), "Rscript")
  process <- processx::process$new(rscript, script, stdout = "|", stderr = "|")
  withr::defer(process$kill())
  while (process$is_alive() && !grepl("tokens/s", process$read_error())) {
    process$poll_io(1000)
  }
  process$interrupt()
  process$wait(60000)
  expect_identical(process$read_output(), "stopped TRUE 4")
})
