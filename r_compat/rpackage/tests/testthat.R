library(testthat)
library(izidpy)

test_check("izidpy")
