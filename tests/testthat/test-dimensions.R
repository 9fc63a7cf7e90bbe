toy_at <- function(lean) {
  as_embedding(rbind(
    rich = c(1, 0), poor = c(0, 1), strong = c(1, 1), weak = c(-1, 1),
    banker = c(4, lean), beggar = c(-1, 3), clerk = c(1, 2)
  ))
}
jobs <- c("banker", "beggar", "clerk")
own <- list(wealth = list("rich", "poor"), force = list(a = "strong", b = "weak"))

test_that("a named dimension is two lists", {
  expect_identical(
    load_words("warmth"), list(a = load_words("warmth-high"), b = load_words("warmth-low"))
  )
})

test_that("dimensions are scored and drawn for one embedding", {
  scores <- score_dimensions(toy_at(1), jobs, own)
  expect_equal(scores$table$score[4:6], measure_bias(toy_at(1), jobs, "strong", "weak")$score)
  expect_output(print(scores), "wealth +banker +0.986")
  expect_equal(ggplot2::layer_data(plot(scores), 2)$x, scores$table$score)
  expect_warning(score_dimensions(toy_at(1), jobs, "affluence"), "For affluence: Left out 22")
  expect_error(score_dimensions(data.frame(text = "a"), jobs), "`train_study` first")
})

test_that("dimensions are scored and drawn over time", {
  periods <- list(`1900` = toy_at(1), `1950` = toy_at(3))
  scores <- score_dimensions(periods, jobs, own, level = 0.9)
  alone <- bias_over_time(periods, jobs, "strong", "weak", level = 0.9)
  expect_equal(scores$trends$force$table, alone$table)
  expect_equal(scores$change$estimate[2], alone$change$estimate)
  expect_output(print(scores), "Change, last period minus first")
  expect_identical(nrow(ggplot2::ggplot_build(plot(scores))$layout$layout), 2L)
})

test_that("ratings come as a table, a file or named numbers", {
  ratings <- c(banker = 9, beggar = 1, clerk = 4)
  expected <- stats::cor(ratings, measure_bias(toy_at(1), jobs, "rich", "poor")$score)
  table <- data.frame(Word = factor(jobs), mean = unname(ratings))
  utils::write.csv2(table, path <- tempfile(fileext = ".csv"))
  for (given in list(ratings, table, path, data.frame(ratings))) {
    expect_equal(compare_ratings(toy_at(1), given, "rich", "poor")$table$correlation, expected)
  }
  expect_warning(
    found <- compare_ratings(toy_at(1), c(ratings, rich = 9, weak = NA), "rich", "poor"),
    "Left out 2 of 5"
  )
  expect_identical(found$dropped$word, c("rich", "weak"))
  points <- drawn(plot(found), "GeomPoint")
  expect_setequal(points$x, ratings)
  expect_equal(stats::cor(points$x, points$y), expected)
})
