trend <- quick_study(planted_texts(), workers = 2)

test_that("a study gives the table that Python gives, at any number of workers", {
  corpus <- withr::local_tempfile(fileext = ".csv")
  output <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(planted_texts(), corpus)
  run_python(
    "-m", "pyembed", "trend", corpus, "--targets", "moving=pilot", "--targets", "steady=nurse,f1",
    "--a=she", "--b=he", "--periods=50", "--dim=16", "--sample=0", "--budget=1e5",
    "--replicates=3", "--quiet", "-o", output
  )
  # The tolerance is for R's reading of decimals.
  expect_equal(trend$table, utils::read.csv(output, fileEncoding = "UTF-8-BOM"), tolerance = 1e-14)
  expect_identical(quick_study(planted_texts(), workers = 1), trend)
})

test_that("a trend has the usual methods", {
  expect_identical(as.data.frame(trend), trend$table)
  expect_identical(as.matrix(trend)["1950-1999", "moving"], trend$table$estimate[3])
  expect_equal(summary(trend)$change, summary(trend)$last - summary(trend)$first)
  expect_gt(summary(trend)$low[1], 0)
  expect_output(print(trend), "intervals\\sfrom\\sresampling")
  nothing <- data.frame(word = character(), list = character(), reason = character())
  expect_identical(trend$dropped, nothing)
})

test_that("the plot draws the table, and a reference on its own axis", {
  layers <- ggplot2::ggplot_build(plot(trend, groups = c("women", "men")))$data
  bars <- layers[[4]][order(layers[[4]]$x), ]
  expect_identical(c(bars$ymin, bars$ymax), c(trend$table$low, trend$table$high))
  expect_match(layers[[2]]$label[1], "Above 0: closer to women")
  figure <- plot(trend, reference = data.frame(year = c(1900, 1950), share = c(0.1, 0.4)))
  points <- utils::tail(ggplot2::ggplot_build(figure)$data, 1)[[1]]
  axis <- figure$scales$get_scales("y")$secondary.axis
  expect_equal(unique(axis$trans(points$y)), c(0.1, 0.4))
  expect_identical(axis$name, "share")
})

test_that("a trend is checked, compared and reported", {
  expect_identical(check(trend)$result[3], "passed")
  expect_identical(summary(trend)$flagged, c("", ""))
  shares <- data.frame(word = c("pilot", "nurse", "f1"), share = c(0.1, 0.9, NA))
  expect_warning(comparison <- compare(trend, shares), "no value for 'f1'")
  expect_identical(comparison$words$reference, c(0.1, 0.9, 0.1, 0.9))
  points <- drawn(plot(comparison), "GeomPoint")
  expect_setequal(paste(points$x, points$y), with(comparison$words, paste(reference, estimate)))
  page <- withr::local_tempfile(fileext = ".html")
  report(trend, page, title = "caf\u00e9 <b>")
  expect_true("<h1>caf\u00e9 &lt;b&gt;</h1>" %in% readLines(page, encoding = "UTF-8"))
  expect_true(compare(1, 1)$equal) # testthat's own
  first <- trend$passages[1, ]
  text <- planted_texts()$text[first$document]
  expect_match(text, trimws(paste(first$before, first$word, first$after)))
})

test_that("by, cluster and groups give what Python gives, and each reads the other's file", {
  texts <- cbind(planted_texts(), party = factor(c("l", "r")), author = rep(1:30, each = 2))
  files <- c(withr::local_tempfile(fileext = ".csv"), withr::local_tempfile())
  utils::write.csv(texts, files[1], row.names = FALSE)
  run_python(
    "-m", "pyembed", "trend", files[1], "--targets=pilot", "--groups=f=she", "--groups=m=he",
    "--by=party", "--cluster=author", "--periods=50", "--dim=8", "--budget=2e4", "--replicates=2",
    "--quiet", "--save", files[2]
  )
  own <- bias_over_time(
    texts, "pilot",
    periods = 50, groups = list(f = "she", m = "he"), by = "party", cluster = "author", dim = 8,
    budget = 2e4, replicates = 2
  )
  own$held <- NULL # a file has no texts
  expect_identical(read_trend(files[2]), own)
  unlink(files[2])
  write_trend(own, files[2])
  expect_identical(read_trend(files[2]), own)
  expect_identical(dim(as.matrix(own)), c(2L, 4L))
  expect_length(unique(ggplot2::layer_data(plot(own), 6)$colour), 4)
})

test_that("periods may be pairs, a table, or the names of embeddings", {
  study <- function(periods) {
    bias_over_time(planted_texts(), "pilot", "she", "he", periods, dim = 4, replicates = 0)$table
  }
  listed <- study(list(c(1900, 1949), c(1950, 1999)))
  expect_identical(study(data.frame(first = c(1900, 1950), last = c(1949, 1999))), listed)
  expect_identical(listed$low, c(NA_real_, NA_real_))
  expect_identical(is.na(study(25)$estimate), c(FALSE, TRUE, FALSE))
  toy <- read_embedding(case("measures.txt"))
  ready <- bias_over_time(list(`1990` = toy, `1900` = toy), "nurse", "she", "he")
  expect_identical(ready$table$period, c("1900", "1990"))
  expect_equal(ready$table$estimate, rep(0.745932, 2), tolerance = 1e-6)
})
