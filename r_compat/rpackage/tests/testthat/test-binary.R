set.seed(1)
deficits <- matrix(
  rbinom(1600, 1, plogis(rnorm(200, -1, 1.5))), 200,
  dimnames = list(paste0("p", 1:200), letters[1:8])
)

test_that("NA is never a deficit or its absence, in any kind of table", {
  gappy <- deficits
  gappy[1, 1] <- gappy[2, 1:3] <- NA
  expected <- replace(rowMeans(gappy, na.rm = TRUE), 2, NA)
  words <- as.data.frame(ifelse(gappy == 1, "yes", "no"), stringsAsFactors = TRUE)
  forms <- list(gappy, gappy > 0, as.data.frame(gappy), words, Matrix::Matrix(gappy, sparse = TRUE))
  for (form in forms) expect_equal(frailty_index(form), expected)
  gappy[5, "c"] <- 9
  expect_error(binary_pca(gappy), "'c', row 5", class = "izidpy_input_error")
})

test_that("binary PCA is the eigendecomposition of the joint histogram", {
  expect_equal(joint_histogram(deficits), crossprod(deficits) / 200)
  pca <- binary_pca(deficits, 3)
  expect_equal(pca$eigenvalues, eigen(crossprod(deficits) / 200)$values[1:3])
  expect_equal(predict(pca, deficits[, 8:1]), deficits %*% pca$loadings, tolerance = 1e-6)
  expect_identical(dim(predict(binary_pca(unname(deficits), 1), unname(deficits))), c(200L, 1L))
  expect_output(print(pca), "frailty index")
})

test_that("the logistic models report the deviance of their reconstruction", {
  for (model in list(logistic_pca(deficits), logistic_svd(deficits, ridge = 2))) {
    fitted <- predict(model, deficits, "response")
    expect_equal(model$deviance, -2 * sum(dbinom(deficits, 1, fitted, TRUE)), tolerance = 1e-3)
    expect_output(print(model), "explained")
  }
  expect_warning(logistic_pca(deficits, max_iter = 1), class = "izidpy_warning")
})

test_that("the comparison is a data frame", {
  comparison <- compare_representations(deficits, 2, c("frailty_index", "pca"), folds = 3)
  expect_identical(as.data.frame(comparison)$k, c(1L, 1L, 2L))
  expect_output(print(comparison), "youden")
})
