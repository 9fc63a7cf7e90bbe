case <- function(name) {
  testthat::test_path("..", "cases", name)
}

# A pilot is a man in 1900 and a woman in 1950.
planted_texts <- function() {
  withr::local_seed(1)
  years <- rep(c(1900, 1950), each = 30)
  passage <- function(female, year) {
    pool <- c(paste0(if (female) "f" else "m", 1:8), if (female) c("she", "nurse") else "he")
    sample(c(pool, if (female == (year == 1950)) "pilot"), 40, replace = TRUE)
  }
  text <- function(year) paste(unlist(lapply(runif(6) < 0.5, passage, year)), collapse = " ")
  data.frame(year = years, text = vapply(years, text, ""))
}

quick_study <- function(corpus, ...) {
  bias_over_time(
    corpus, list(moving = "pilot", steady = c("nurse", "f1")),
    a = "she", b = "he", periods = 50, dim = 16, sample = 0, budget = 1e5, replicates = 3, ...
  )
}

run_in_new_r <- function(..., env = character()) {
  script <- withr::local_tempfile(lines = c("library(pyembed)", ...))
  suppressWarnings(
    system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = TRUE, env = env)
  )
}

run_python <- function(...) {
  withr::local_envvar(PYTHONPATH = core_folder())
  system2(reticulate::py_exe(), shQuote(c(...)), stdout = TRUE)
}

core_module <- function(name, convert = TRUE) {
  reticulate::import_from_path(name, core_folder(), convert)
}

documents_of <- function(corpus) {
  vapply(seq_len(corpus$n_documents), function(i) paste(tokens(corpus, i), collapse = " "), "")
}

# What a figure's last layer of this kind draws.
drawn <- function(figure, geom) {
  is_own <- vapply(figure$layers, function(layer) inherits(layer$geom, geom), NA)
  ggplot2::layer_data(figure, max(which(is_own)))
}

# Work grows more female with the years, and more so on the left. Interviews grow commoner.
debates <- function(n = 240) {
  withr::local_seed(1)
  texts <- data.frame(date = sort(as.Date("1980-01-01") + sample(14600, n)))
  texts$year <- as.integer(format(texts$date, "%Y"))
  texts$speaker <- sprintf("speaker %02d", sample(30, n, TRUE))
  texts$party <- factor(sample(c("right", "left"), n, TRUE), c("right", "left"))
  texts$genre <- ifelse(runif(n) < 0.3 + 0.4 * (texts$year >= 2000), "interview", "speech")
  texts$reach <- runif(n, 0.5, 2)
  sentence <- function(female, word) {
    around <- sample(paste0(if (female) "f" else "m", 1:8), 6, TRUE)
    paste0(paste(append(around, word, 3), collapse = " "), ".")
  }
  leans <- stats::plogis((texts$year - 2000) / 15 * (1 + (texts$party == "left")))
  texts$text <- vapply(leans, function(lean) {
    words <- c("work", sample(c("work", "jobs"), sample(3, 1), TRUE))
    own <- mapply(sentence, runif(length(words)) < lean, words)
    paste(c(sentence(TRUE, "she"), own, sentence(FALSE, "he")), collapse = " ")
  }, "")
  texts
}
