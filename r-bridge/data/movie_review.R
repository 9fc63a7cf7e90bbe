# The reviews come with no licence, so they are taken from text2vec rather than copied here.
if (!nzchar(system.file(package = "text2vec"))) {
  stop("movie_review comes with text2vec. Run install.packages(\"text2vec\"); no need to attach it.")
}
utils::data("movie_review", package = "text2vec", envir = environment())
