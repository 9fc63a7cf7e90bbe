# One R script, timed from texts to vectors: Rscript scripts.R PACKAGE WORK TEXT OUT NAME=VALUE...
# The package is pyembed or the real one, and nothing else differs.
arguments <- commandArgs(trailingOnly = TRUE)
library(arguments[1], character.only = TRUE)
pairs <- do.call(rbind, strsplit(arguments[-(1:4)], "="))
settings <- stats::setNames(as.list(as.numeric(pairs[, 2])), pairs[, 1])
seconds <- list()

timed <- function(name, work) {
  seconds[[name]] <<- system.time(work, gcFirst = FALSE)[["elapsed"]]
  work
}

glove <- function(texts) {
  it <- itoken(texts, progressbar = FALSE)
  vocabulary <- prune_vocabulary(create_vocabulary(it), term_count_min = 5)
  tcm <- timed("counting", create_tcm(it, vocab_vectorizer(vocabulary), settings$window))
  model <- GlobalVectors$new(rank = settings$dim, x_max = 10)
  main <- timed("seconds", model$fit_transform(tcm, n_iter = settings$epochs, n_threads = 1))
  main + t(model$components)
}

skipgram <- function(texts) {
  as.matrix(word2vec(
    texts, "skip-gram",
    dim = settings$dim, window = settings$window, iter = settings$epochs,
    negative = settings$negative, lr = settings$learning_rate, threads = 1
  ))
}

set.seed(1)
texts <- readLines(arguments[3], encoding = "UTF-8")
vectors <- timed("whole", get(arguments[2])(texts))
status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
peak <- as.numeric(gsub("\\D", "", grep("^VmHWM", status, value = TRUE))) * 1024 / 1e6
figures <- c(unlist(seconds), memory = peak)
entries <- paste0('"', names(figures), '": ', figures)
writeLines(paste0("{", toString(entries), "}"), paste0(arguments[4], ".out"))

output <- file(paste0(arguments[4], ".bin"), "wb")
writeLines(paste(dim(vectors), collapse = " "), output)
for (row in seq_len(nrow(vectors))) {
  writeBin(charToRaw(paste0(rownames(vectors)[row], " ")), output)
  writeBin(as.double(vectors[row, ]), output, size = 4)
}
close(output)
