# Each script ends with `result`: what must be the `same`, what must be `close`, and what `holds`.
run_script <- function(name, real, packages) {
  lines <- readLines(testthat::test_path("scripts", name))
  lines[lines == sprintf("library(%s)", real)] <- paste0("library(", packages, ")", collapse = "; ")
  saved <- withr::local_tempfile()
  script <- withr::local_tempfile(lines = c(lines, sprintf("saveRDS(result, %s)", deparse(saved))))
  printed <- suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), script, TRUE, TRUE))
  testthat::expect_true(file.exists(saved), info = paste(printed, collapse = "\n"))
  testthat::expect_no_match(c("", printed), "overwritten by 'pyembed'")
  readRDS(saved)
}

scripts <- c(
  glove.R = "text2vec", quanteda.R = "text2vec", classifier.R = "text2vec", word2vec.R = "word2vec"
)
for (name in names(scripts)) {
  test_that(paste(name, "runs with only its library() line changed, or with both attached"), {
    for (needed in c("text2vec", "word2vec", "quanteda", "glmnet")) skip_if_not_installed(needed)
    real <- scripts[[name]]
    theirs <- run_script(name, real, real)
    # Each R process takes seconds to start, so text2vec's three scripts share out the two orders.
    orders <- list(c(real, "pyembed"), c("pyembed", real))
    own <- switch(name, glove.R = 2, word2vec.R = 1:2, 1)
    for (packages in c("pyembed", orders[own])) {
      ours <- run_script(name, real, packages)
      expect_equal(ours$same, theirs$same, tolerance = 1e-6)
      expect_equal(ours$close, theirs$close, tolerance = 0.05)
      expect_true(all(ours$holds, theirs$holds))
    }
  })
}

test_that("a name that pyembed does not support stays another attached package's", {
  skip_if_not_installed("text2vec")
  printed <- run_in_new_r(
    "detach(package:pyembed); library(text2vec); suppressMessages(library(pyembed))",
    "cat(class(LSA$new(2))[1], lengths(split_into(1:4, 2)))"
  )
  expect_identical(printed, "LatentSemanticAnalysis 2 2")
})
