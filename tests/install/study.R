# The study of study.py, on the Python that install_pyembed() made.
library(pyembed)

utils::capture.output(is_ready <- doctor(), file = nullfile())
own <- normalizePath(tools::R_user_dir("pyembed"))
stopifnot(is_ready, startsWith(normalizePath(reticulate::import("sys")$prefix), own))
folder <- tempfile("mes donn\u00e9es ")
dir.create(folder)
utils::write.csv(load_sotu(), file.path(folder, "discours.csv"), fileEncoding = "UTF-8")
corpus <- read_corpus(file.path(folder, "discours.csv"), store = file.path(folder, "store"))
trend <- bias_over_time(
  corpus, c("work", "labor"), c("she", "her"), c("he", "his"), list(c(1790, 1899), c(1900, 2026)),
  dim = 16, epochs = 1, replicates = 2, cache = file.path(folder, "cache")
)
report(trend, file.path(folder, "rapport.html"))
stopifnot(file.size(file.path(folder, "rapport.html")) > 10000)
cat(sprintf("%.10f\n", trend$change$estimate))
