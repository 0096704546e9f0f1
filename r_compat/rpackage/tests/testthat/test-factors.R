people <- as.data.frame(HairEyeColor)

test_that("a table, weights and single observations give one estimate", {
  run <- function(...) {
    set.seed(1)
    as.array(polya_forest(...))
  }
  estimate <- run(HairEyeColor)
  expect_identical(dimnames(estimate), dimnames(HairEyeColor))
  expect_equal(sum(estimate), 1)
  expect_lt(max(abs(estimate - proportions(HairEyeColor))), 0.03)
  expect_equal(run(people[1:3], people$Freq), estimate)
  expect_equal(run(people[rep(1:32, people$Freq), 1:3]), estimate)
  two_way <- margin.table(HairEyeColor, 1:2)
  expect_equal(unname(run(Matrix::Matrix(unclass(two_way), sparse = TRUE))), unname(run(two_way)))
})

test_that("queries agree with the full table", {
  tree <- polya_tree(HairEyeColor, method = "published", lookahead = 2)
  full <- as.array(tree)
  expect_equal(predict(tree, people[4:1]), c(full))
  expect_equal(predict(tree, people, given = "Sex"), c(proportions(full, 3)))
  expect_equal(marginal(tree, c("Sex", "Hair")), apply(full, c(3, 1), sum))
  expect_equal(marginal(tree, 3:1), aperm(full))
  expect_equal(c(marginal(tree, "Eye", list(Hair = "Red"))), proportions(rowSums(full["Red", , ])))
  drawn <- simulate(tree, 50, given = list(Sex = "Male"))
  expect_identical(lapply(drawn, levels), dimnames(full))
  expect_true(all(drawn$Sex == "Male"))
  expect_equal(sum(regions(tree)$count), 592)
  expect_setequal(unlist(regions(tree)$Hair), levels(people$Hair))
  expect_identical(nrow(cooccurrence(tree, top = 3)), 3L)
  expect_output(print(tree), "Hair 4, Eye 4, Sex 2")
})

test_that("unused levels get mass, and unknown or missing labels are refused", {
  tree <- polya_tree(factor(c("a", "a", "b"), c("b", "a", "\u00e9")))
  expect_gt(predict(tree, "\u00e9"), 0)
  expect_error(predict(tree, "z"), "'z'", class = "izidpy_input_error")
  expect_error(polya_tree(data.frame(drug = c("a", NA))), "'drug'.*row 2")
  expect_error(polya_tree(diag(2)), "as.table")
  expect_error(regions(polya_forest(HairEyeColor)), "polya_tree")
})
