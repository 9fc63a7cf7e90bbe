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

test_that("the plot draws the table", {
  layers <- ggplot2::ggplot_build(plot(trend, groups = c("women", "men")))$data
  bars <- layers[[3]][order(layers[[3]]$x), ]
  expect_identical(c(bars$ymin, bars$ymax), c(trend$table$low, trend$table$high))
  expect_match(layers[[6]]$label[1], "Above 0: closer to women")
})

test_that("periods may be pairs, a table, or the names of embeddings", {
  study <- function(periods) {
    bias_over_time(planted_texts(), "pilot", "she", "he", periods, dim = 4, replicates = 0)$table
  }
  listed <- study(list(c(1900, 1949), c(1950, 1999)))
  expect_identical(study(data.frame(first = c(1900, 1950), last = c(1949, 1999))), listed)
  expect_identical(listed$low, c(NA_real_, NA_real_))
  expect_error(study(25), "No document falls in the period 1925-1949")
  toy <- read_embedding(case("measures.txt"))
  ready <- bias_over_time(list(`1990` = toy, `1900` = toy), "nurse", "she", "he")
  expect_identical(ready$table$period, c("1900", "1990"))
  expect_equal(ready$table$estimate, rep(0.745932, 2), tolerance = 1e-6)
})
