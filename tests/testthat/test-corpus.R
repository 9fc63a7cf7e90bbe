test_that("the corpus cases give their stated results", {
  excel <- read_corpus(case("corpus_excel.csv"), time = "year")
  expect_identical(excel$metadata, data.frame(year = c(1950L, 1950L, 1960L)))
  expect_identical(tokens(excel, 3), c("she's", "a", "caf\u00e9", "owner"))
  expect_error(read_corpus(case("corpus_cp1252.csv")), "`encoding`", class = "pyembed_error")
  windows <- read_corpus(case("corpus_cp1252.csv"), encoding = "cp1252")
  expect_identical(tokens(windows, 2)[1], "she's")
  expect_warning(
    missing <- read_corpus(case("corpus_missing.csv")), "id 2.*ids 3, 5",
    class = "pyembed_warning"
  )
  expect_identical(summary(missing)$year, c(1950, 1960, NA))
  expect_identical(tokens(missing, 2), character())
  long <- read_corpus(case("corpus_long_document.csv.gz"))
  expect_identical(as.data.frame(long)$n_tokens, c(24400, 4))
  scripts <- read_corpus(case("corpus_scripts.csv"))
  expect_identical(as.data.frame(scripts)$n_tokens, c(2, 2, 3, 3))
})

test_that("every kind of source gives the same corpus", {
  texts <- c("She flies", "he cooks")
  with_lists <- data.frame(id = 1:2)
  with_lists$text <- strsplit(texts, " ")
  sources <- list(
    texts, factor(texts), as.list(texts) |> lapply(\(x) strsplit(x, " ")[[1]]),
    data.frame(TEXT = factor(texts)), with_lists, stats::setNames(texts, c("a", "b"))
  )
  for (source in sources) {
    expect_identical(documents_of(as_corpus(source)), c("she flies", "he cooks"))
  }
})

test_that("one document, and one word, are not mistaken for scalars", {
  expect_identical(documents_of(as_corpus("She flies", time = 1950)), "she flies")
  expect_identical(documents_of(as_corpus(list("she"))), "she")
  expect_identical(as_corpus(data.frame(text = "hi", year = 1950))$years, 1950)
  expect_output(print(as_corpus("hi", time = 1950)), "1 document, 1 token, 1 distinct word, 1950")
})

test_that("dates and the other columns are kept as they are", {
  frame <- data.frame(
    text = c("a", "b"), date = as.Date(c("1650-12-31", "1951-01-01")), party = factor(c("x", NA))
  )
  corpus <- as_corpus(frame)
  expect_identical(corpus$years, c(1650, 1951))
  expect_identical(corpus$metadata, frame[-1])
  new_year <- as.POSIXct("1951-01-01 00:30", tz = "Asia/Tokyo")
  expect_identical(as_corpus("a b", time = new_year)$years, 1951)
})

test_that("NA is missing, not a word", {
  frame <- data.frame(text = c("a b", NA, "NA"), year = c(1950L, 1950L, NA))
  expect_warning(corpus <- as_corpus(frame), "1 empty document.*1 document without a period")
  expect_identical(documents_of(corpus), c("a b", "", "na"))
  expect_identical(tokens(as_corpus(list(c("a", NA, "b"))), 1), c("a", "b"))
})

test_that("mistakes name their cause", {
  expect_error(as_corpus(data.frame(body = "a")), "no column 'text'.*'body'")
  expect_error(as_corpus("speeches.csv"), "read_corpus")
  expect_error(as_corpus(1:3), "not integer")
  expect_error(as_corpus(c("fine", "caf\xe9")), "Item 2.*not valid UTF-8")
  expect_error(tokens(as_corpus("a b"), 0), "from 1 to 1")
  expect_error(read_corpus("none.csv"), "none.csv does not exist")
})
