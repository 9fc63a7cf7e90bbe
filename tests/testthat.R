library(testthat)
library(pyembed)

test_check("pyembed")
