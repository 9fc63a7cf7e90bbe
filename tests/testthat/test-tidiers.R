for (package in c("broom", "dplyr", "haven")) skip_if_not_installed(package)

speeches <- planted_texts()
names(speeches) <- c("when", "speech")
speeches$when <- speeches$when + c(0, 0, 25, 25)
speeches$party <- factor(c("right", "left"), c("right", "left"))
study_of <- local({
  study <- quick_study
  function(texts, ...) study(texts, text = "speech", time = "when", checks = FALSE, ...)
})
trend <- study_of(speeches, by = "party")

test_that("a factor keeps its order, and gives the numbers of its text", {
  plain <- study_of(transform(speeches, party = as.character(party)), by = "party")
  expect_identical(unique(plain$table$by), c("left", "right"))
  for (table in list(trend$table, trend$words, trend$change, estimate_slope(trend))) {
    expect_identical(unique(table$by), c("right", "left"))
  }
  expect_identical(nrow(merge(trend$words, plain$words)), nrow(plain$words))
  expect_identical(levels(plot(trend)$data$line), c("right", "left"))
  rows <- tidy(trend)
  expect_identical(levels(rows$by), c("right", "left"))
  expect_identical(as.character(max(rows$period)), rev(trend$periods$period)[1])
})

test_that("haven's labels name the subgroups", {
  speeches$party <- haven::labelled(as.double(speeches$party), c(right = 1, left = 2))
  expect_identical(study_of(speeches, by = "party")$table, trend$table)
})

test_that("a grouped data frame is not taken for subgroups in silence", {
  grouped <- dplyr::group_by(speeches, party)
  expect_warning(as_corpus(grouped, "speech", "when"), "grouped by party.*`by`")
  expect_identical(expect_no_warning(study_of(grouped, by = "party"))$table, trend$table)
})

test_that("an edited table is not drawn as if it were not", {
  trend$table$note <- "a new column"
  expect_setequal(drawn(ggplot2::autoplot(trend), "GeomPoint")$y, trend$table$estimate)
  trend$table <- trend$table[trend$table$by == "left", ]
  expect_error(plot(trend), "has been edited")
  expect_error(report(trend, "unwritten.html"), "has been edited")
})

test_that("the tidiers give the results' own numbers", {
  contrast <- estimate_contrast(trend, by = c("left", "right"))
  expect_identical(broom::tidy(contrast)$std.error, contrast$std_error)
  expect_identical(unname(confint(contrast)), cbind(contrast$low, contrast$high))
  expect_identical(colnames(confint(trend, 1, what = "change")), c("2.5 %", "97.5 %"))
  expect_error(confint(trend, level = 0.9), "These are 95% intervals")
  expect_identical(glance(contrast)$nobs, 60L)
  expect_identical(ggplot2::autoplot(contrast)$data$estimate, contrast$estimate)
  expect_identical(augment(contrast)$nobs, rep(60L, nrow(contrast)))
  joined <- augment(trend, data.frame(word = c("absent", "pilot"), wage = 1:2))
  expect_identical(joined$estimate, c(NA, trend$words$estimate[trend$words$word == "pilot"]))
  toy <- as_embedding(rbind(she = 1:0, he = 0:1, cook = 2:1, pilot = 1:2))
  expect_identical(tidy(toy)$value, c(1, 0, 0, 1, 2, 1, 1, 2))
  expect_identical(augment(toy, data.frame(word = c("cook", "he")))$V1, c(2, 0))
  expect_identical(glance(toy)$n_words, 4L)
  expect_setequal(drawn(ggplot2::autoplot(toy), "GeomText")$label, toy$words)
  test <- weat_test(toy, "cook", "pilot", "she", "he")
  expect_identical(c(tidy(test)$estimate, glance(test)$p.value), c(test$effect_size, test$p_value))
})

test_that("modelsummary gets a statistic, and intervals at its own level", {
  gap <- estimate_contrast(trend, by = c("left", "right"))
  again <- estimate_contrast(study_of(speeches, by = "party", level = 0.9), by = c("left", "right"))
  found <- modelsummary::get_estimates(gap, conf_level = 0.9)
  expect_equal(c(found$conf.low, found$conf.high), c(again$low, again$high))
  expect_equal(2 * pt(-abs(found$statistic), gap$df), gap$p_value)
})

test_that("a tidyverse analysis runs with yardstick attached before or after", {
  skip_if_not(nzchar(system.file(package = "modelsummary")), "needs modelsummary")
  corpus <- as_corpus(speeches, "speech", "when")
  regression <- embedding_regression(corpus, "pilot", ~party, dim = 4, draws = 19)
  saveRDS(list(trend, regression), saved <- withr::local_tempfile())
  analysis <- c(
    "slopes <- estimate_slope(results[[1]]) |> filter(targets == 'moving')",
    "figure <- tidy(results[[1]]) |> ggplot(aes(period, estimate, colour = by)) + geom_point()",
    "stopifnot(nrow(layer_data(figure)) == 8)",
    "gap <- estimate_contrast(results[[1]], by = c('left', 'right'))",
    "models <- list(slopes, gap, results[[2]])",
    "noise <- capture.output(table <- modelsummary::modelsummary(models, 'data.frame', fmt = 6))",
    "cat(table[1:2, 4], table[table$term == 'Num.Obs.', 4],",
    "  table[table$term == 'partyleft', 6][1],",
    "  accuracy(data.frame(x = factor(1:2)), x, x)$.estimate, '\\n')"
  )
  printed <- run_in_new_r(
    "detach(package:pyembed); quietly <- suppressPackageStartupMessages",
    sprintf("results <- readRDS(%s)", deparse(saved)),
    "quietly({library(dplyr); library(broom); library(ggplot2)})",
    "quietly({library(yardstick); library(pyembed)})", analysis,
    "detach(package:yardstick); quietly(library(yardstick))", analysis
  )
  slope <- estimate_slope(trend)[1, ]
  left <- regression$estimate[regression$term == "partyleft"]
  expected <- sprintf("%.6f (%.6f) 60 %.6f 1 ", slope$estimate, slope$std_error, left)
  expect_identical(printed, rep(expected, 2))
})

test_that("a trend and a matrix are written as a journal's tables", {
  write_table(trend, path <- withr::local_tempfile(fileext = ".md"), notes = "Our note.")
  expect_match(readLines(path), "^Note: .*Our note.$", all = FALSE)
  write_table(rbind(first = c(a = 0.5), second = 1234), path, digits = 1)
  expect_identical(readLines(path)[3:4], c("| first | 0.5 |", "| second | 1,234.0 |"))
})
