encoder <- "distilbert/distilbert-base-uncased"

test_that("the uses keep R's classes, count from 1 and go into lm", {
  texts <- planted_texts()
  texts$party <- factor(rep(c("right", "left"), 30), c("right", "left"))
  uses <- score_uses(texts, "pilot", "she", "he", model = "counts")
  expect_named(
    uses,
    c("targets", "word", "score", "weight", "document", "token_number", "year", "party", "passage")
  )
  tokens <- strsplit(texts$text, " ")[uses$document]
  expect_setequal(mapply(`[`, tokens, uses$token_number), "pilot")
  expect_identical(uses$party, texts$party[uses$document])
  expect_true(all(mapply(grepl, uses$passage, texts$text[uses$document], fixed = TRUE)))
  expect_identical(attr(uses, "settings")$model, "counts")
  trend <- bias_over_time(texts, "pilot", "she", "he", 50, model = "counts")
  expect_equal(unname(coef(lm(score ~ I(year == 1950), uses))[2]), trend$change$estimate)
  expect_identical(drawn(plot(trend), "GeomPoint")$y, trend$table$estimate)
})

test_that("a masked trend is Python's", {
  deeds <- c("hat", "coat", "dog", "book", "way", "keys", "bag", "son", "ring", "job")
  texts <- data.frame(year = rep(c(1900, 1950), each = 10))
  texts$text <- paste("The pilot lost", rep(c("his", "her"), each = 10), deeds)
  trend <- bias_over_time(texts, "pilot", "woman", "man", 50, model = "masked", encoder = encoder)
  core <- core_module("pyembed", convert = FALSE)
  theirs <- core$bias_over_time(
    list(year = texts$year, text = texts$text), "pilot", "woman", "man", 50,
    model = "masked", encoder = encoder, cache = withr::local_tempdir()
  )
  for (column in c("estimate", "low", "baseline")) {
    expect_identical(trend$table[[column]], reticulate::py_to_r(theirs$table[[column]]$tolist()))
  }
  expect_gt(trend$change$low, 1)
  expect_output(print(trend), "with the use masked")
  found <- ceat_test(texts, c("hat", "coat"), c("dog", "son"), "his", "her", encoder = encoder)
  expect_true(found$low < found$estimate && found$estimate < found$high)
})

test_that("a table of uses counts characters from 1, and keeps its periods' order", {
  ends <- c("today", "again", "twice", "now")
  frames <- rep(c("Click the mouse", "The caf\u00e9's cat ate a mouse"), each = 4)
  uses <- data.frame(word = "mouse", text = paste(frames, ends))
  uses$period <- factor(rep(c("late", "early"), each = 4), c("early", "late"))
  uses$start <- as.vector(regexpr("mouse", uses$text))
  uses$end <- uses$start + 4
  found <- semantic_change(uses, model = "contextual", encoder = encoder)
  expect_gt(found$excess, 0)
  senses <- word_senses(uses, "mouse", encoder = encoder, n_senses = 2)
  expect_identical(unique(senses$period), c("early", "late"))
  expect_identical(sort(ggplot2::layer_data(plot_senses(senses))$ymax), c(0, 100, 100, 100))
  uses$start <- uses$start - 1
  expect_error(word_senses(uses, "mouse", encoder = encoder), "take in a space")
})

test_that("a regression takes R's formulas, levels and labels", {
  withr::local_seed(1)
  base <- as_embedding(matrix(rnorm(60), 20, dimnames = list(paste0("w", 1:20), NULL)))
  after <- sample(20, 90, replace = TRUE)
  texts <- data.frame(text = paste("tax", paste0("w", after), 1:90), year = rep(1950:1958, 10))
  texts$party <- factor(sample(c("right", "left"), 90, TRUE), c("right", "left", "none"))
  texts$sex <- structure(sample(2, 90, TRUE), labels = c(male = 1, female = 2))
  texts$speaker <- rep(letters[1:10], each = 9)
  fit <- function(...) {
    embedding_regression(texts, "tax", ..., embedding = base, transform = diag(3))
  }
  unit <- as.matrix(base) / sqrt(rowSums(as.matrix(base)^2))
  score <- (unit %*% (unit[1, ] - unit[2, ]))[after] / sqrt(sum((unit[1, ] - unit[2, ])^2))
  found <- fit(~ party * I(year - 1950) | speaker, axis = list("w1", "w2"))
  right <- coef(lm(score ~ party * I(year - 1950) + speaker, texts))
  expect_equal(found$estimate, unname(right[found$term]), tolerance = 1e-6)
  named <- fit(c("party", "sex"))
  expect_identical(named$term, c("party: left against right", "sex: female against male"))
  expect_equal(fit("~ party + sex")[-1], named[-1])
  expect_identical(fit(~sex, per = "group")$sex, c("male", "female"))
  expect_error(fit(~prty), "no variable", class = "pyembed_error")
  expect_error(fit(tax ~ party), "starts with ~", class = "pyembed_error")
})
