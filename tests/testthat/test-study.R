texts <- cbind(planted_texts(), party = c("l", "r"), day = as.Date("2000-01-01") + 0:29)
texts$year[texts$year == 1950] <- rep(c(1950, 2000), each = 15)
texts <- rbind(texts, transform(texts[31:60, ], text = paste(text, "she")))
options <- list(periods = 50, by = "party", dim = 8, sample = 0, budget = 3e4, replicates = 4)
study <- do.call(train_study, c(list(texts), options))
lists <- list(moving = "pilot", steady = c("nurse", "f1"))
trend <- bias_over_time(study, lists, "she", "he")

test_that("a study gives the trend of the single call, and survives saveRDS and its file", {
  expect_identical(do.call(bias_over_time, c(list(texts, lists, "she", "he"), options)), trend)
  files <- c(withr::local_tempfile(), withr::local_tempfile())
  saveRDS(study, files[1])
  write_study(study, files[2])
  for (again in list(read_study(files[2], texts), readRDS(files[1]))) {
    expect_identical(bias_over_time(again, lists, "she", "he"), trend)
  }
  expect_output(print(study), "3 periods, 2 subgroups")
  expect_named(period_embeddings(study, "l"), unique(trend$table$period))
  expect_identical(nearest_by_period(study, "she", 1, by = "r")$rank, rep(1L, 3))
  expect_error(bias_over_time(study, lists, "she", "he", dim = 4), "already trained")
})

test_that("the estimates are Python's, and a slope is lm's", {
  slope <- estimate_slope(trend, by = "l", targets = "moving")
  own <- trend$table[trend$table$by == "l" & trend$table$targets == "moving", ]
  expect_equal(slope$estimate, unname(stats::coef(stats::lm(own$estimate ~ c(0, 5, 10)))[2]))
  expect_identical(check(trend, slope)$by, rep("l", 7))
  files <- c(withr::local_tempfile(fileext = ".study"), withr::local_tempfile(fileext = ".csv"))
  write_study(study, files[1])
  run_python(
    "-m", "pyembed", "trend", files[1], "--targets", "moving=pilot", "--targets", "steady=nurse,f1",
    "--a=she", "--b=he", "--break-at=1950", "--contrast-by", "l", "r", "--per=word", "--quiet",
    "--estimates", files[2]
  )
  theirs <- utils::read.csv(files[2], fileEncoding = "UTF-8-BOM")
  ours <- estimate_break(trend, 1950, by = c("l", "r"), per = "word")
  numbers <- c("estimate", "std_error", "p_adjusted")
  expect_equal(ours[numbers], theirs[numbers], tolerance = 1e-13)
  both <- estimate_contrast(trend, list(c("1950-1999", "2000-2049"), "1900-1949"), c("l", "r"))
  expect_equal(both$estimate[1], ours$estimate[1])
  expect_identical(nrow(test_any_change(trend)), 4L)
  expect_output(print(trend), "Slope, per decade")
})

test_that("a model and a measure can be R functions", {
  together <- function(documents, seed) {
    words <- sort(unique(unlist(documents)))
    passages <- lapply(documents, function(x) split(x, (seq_along(x) - 1) %/% 40))
    counts <- vapply(unlist(passages, FALSE), function(x) words %in% x, logical(length(words)))
    structure(tcrossprod(counts)[, match(c("she", "he"), words)], dimnames = list(words, NULL))
  }
  lean <- function(targets, a, b) targets %*% (colMeans(a) - colMeans(b))
  own <- bias_over_time(
    planted_texts(), "pilot", "she", "he", 50,
    model = together, measure = lean, replicates = 4, checks = FALSE
  )
  expect_equal(own$table$estimate, c(-1, 1))
  expect_identical(own$settings$model, "together()")
  expect_identical(own$settings$measure, "lean()")
  expect_equal(estimate_slope(own, years = 50)$estimate, 2)
})

test_that("robustness takes lists and a function, and draws its curve", {
  result <- robustness(
    planted_texts(), "pilot",
    b = "he", vary = list(window = c(2, 5), a = list(she = "she", nurse = "nurse")),
    estimate = function(trend) estimate_slope(trend, years = 50),
    periods = 50, dim = 8, sample = 0, budget = 3e4, replicates = 4, checks = FALSE
  )
  expect_identical(result$table$window, c("2", "2", "5", "5"))
  expect_true(all(result$table$estimate > 0))
  expect_identical(ggplot2::layer_data(plot(result), 3)$y, sort(result$table$estimate))
})

test_that("a date is no year as a cluster, and a named list stands for its words", {
  quick <- function(...) bias_over_time(texts, "pilot", periods = 50, dim = 4, replicates = 0, ...)
  for (cluster in list("day", texts$day)) {
    by_day <- quick(a = "she", b = "he", cluster = cluster)
    expect_identical(by_day$periods$n_units, c(30L, 15L, 15L))
  }
  expect_identical(quick(a = list(women = "she"), b = "he")$table, by_day$table)
})

test_that("a shared fit answers other questions, with Python's numbers", {
  texts$author <- paste0("a", seq_len(nrow(texts)) %/% 2)
  shared <- train_study(texts, periods = 50, dim = 8, sample = 0, epochs = 2)
  expect_output(print(shared), "a shared skipgram fit")
  ask <- function(study, ...) bias_over_time(study, lists, "she", "he", ...)
  by_party <- ask(shared, by = "party", breaks = as.Date("1950-01-01"))
  expect_identical(unique(by_party$table$by), c("l", "r"))
  expect_identical(by_party$settings$cluster, c("author", "day"))
  expect_false("at_equal_size" %in% names(by_party$change))
  crossed <- c("author", "party")
  expect_warning(few <- ask(shared, cluster = crossed), "fewer than 10 clusters")
  expect_identical(few$settings$cluster, crossed)
  expect_gt(nrow(score_uses(shared, "pilot", "she", "he")), 0)
  files <- file.path(withr::local_tempdir(), c("study.rds", "shared.study", "slope.csv"))
  saveRDS(shared, files[1])
  expect_identical(ask(readRDS(files[1]), by = "party"), ask(shared, by = "party"))
  write_study(shared, files[2])
  run_python(
    "-m", "pyembed", "trend", files[2], "--targets=pilot", "--a=she", "--b=he", "--quiet",
    "--slope", "--estimates", files[3]
  )
  ours <- bias_over_time(shared, "pilot", "she", "he")$slope
  expect_equal(utils::read.csv(files[3])$std_error, ours$std_error, tolerance = 1e-5)
})

test_that("periods from an ordered factor keep its order", {
  waves <- texts[c("text", "party")]
  waves$wave <- ordered(ifelse(texts$year > 1900, "after", "before"), c("before", "after"))
  found <- bias_over_time(waves, "pilot", "she", "he", periods = "wave", model = "counts")
  expect_identical(found$table$period, c("before", "after"))
})
