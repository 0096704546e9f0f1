test_that("bad input is a classed error that counts from 1", {
  expect_error(poisson.mle(c(1L, NA)), "x[2] is missing", fixed = TRUE, class = "izidpy_input_error")
  expect_error(poisson.mle(c(TRUE, FALSE, NA)), "x[3] is missing", fixed = TRUE)
  expect_error(nb.mle(factor(1:3)), "is a factor", class = "izidpy_error")
  expect_error(nb.mle(c("1", "2")), "class character")
  expect_error(nb.mle(NULL), "class NULL")
  expect_error(nb.mle(matrix(1:4, 2)), "identify_counts")
  expect_error(identify_counts(cbind(1:3, c(1, -1, 1))), "feature 2 in sample 2")
  expect_error(identify_counts(cbind(a = c(1L, NA))), "feature 'a' in sample 2 is missing")
  expect_error(identify_counts(data.frame(a = 1:2, b = factor(1:2))), "feature 'b'")
  expect_error(fit_counts(1:3, "None"), "model is 'None'")
  expect_error(dis.kstest(1:40, bootstrap = NA), "bootstrap is NULL, but it must be TRUE or FALSE")
  expect_error(model.lrt(1, 2), "results of dis.kstest")
})

test_that("warnings are classed, and come on every call", {
  for (again in 1:2) {
    expect_warning(fit <- poisson.zihmle(1:5), "phi is 0", class = "izidpy_warning")
  }
  expect_equal(fit[1:2], c(3, 0))
})

test_that("large counts, single values and rows of tables cross intact", {
  expect_equal(poisson.mle(c(2^40, 2^40 + 2))[1], 2^40 + 1, tolerance = 1e-14)
  expect_equal(poisson.mle(3)[1], 3)
  large <- identify_counts(cbind(16777216L + 0:2), "poisson", nsim = 0)
  expect_equal(large$fits$lambda, 2^24 + 1, tolerance = 1e-12)
  expect_equal(poisson.mle(data.frame(a = 1, b = 5))[1], 3)
})

test_that("estimates can be passed on with their names", {
  fit <- nb.mle(c(0, 1, 5, 9))
  expect_equal(nb.mle(c(0, 1, 5, 9), fit[, "r"], fit[, "p"]), fit)
  expect_length(sample.zi(5, 0.2, c(family = "nb"), r = ceiling(fit[, "r"]), p = fit[, "p"]), 5)
  expect_error(fit_counts(1:5, "nb", fixed = 1), "its own name")
  expect_error(polya_tree(HairEyeColor, depth = 2), "'depth'", class = "izidpy_input_error")
})

test_that("labels stay text", {
  labels <- c("Z\u00fcrich \u83cc", "\"); stop('ran') #", "NA", iconv("\u00e9", "UTF-8", "latin1"))
  counts <- matrix(1:12, 3, dimnames = list(NULL, labels))
  expect_identical(identify_counts(counts, "poisson", nsim = 0)$best$feature, enc2utf8(labels))
})

test_that("every kind of model survives saveRDS", {
  reread <- function(object) {
    path <- tempfile()
    on.exit(unlink(path))
    saveRDS(object, path)
    readRDS(path)
  }
  set.seed(1)
  fit <- fit_counts(rnbinom(100, 2, 0.3), "nb")
  expect_identical(confint(reread(fit)), confint(fit))
  forest <- polya_forest(HairEyeColor)
  expect_identical(as.array(reread(forest)), as.array(forest))
  deficits <- matrix(rbinom(600, 1, plogis(rnorm(100))), 100)
  for (model in list(binary_pca(deficits), logistic_pca(deficits), logistic_svd(deficits))) {
    expect_identical(predict(reread(model), deficits), predict(model, deficits))
  }
})
