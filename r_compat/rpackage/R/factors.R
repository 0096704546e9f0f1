# Joint distributions of factors.

# Observations as a data frame of factors. Unused levels stay, and so get probability.
as_factors <- function(data, name) {
  if (is.null(dim(data)) && !is.list(data)) data <- data.frame(x = data)
  if (!is.list(data)) {
    fail(
      name, " is a matrix, which could hold labels or counts. ",
      "Use as.data.frame() for labels, or as.table() for counts."
    )
  }
  list2DF(lapply(data, as.factor))
}

# The non-empty cells of a table of counts, as observations with weights.
occupied_cells <- function(table) {
  if (inherits(table, "sparseMatrix")) {
    table <- as_table(table, "data")
    cells <- cbind(table@i + 1L, rep(seq_len(ncol(table)), diff(table@p)))
    counts <- table@x
  } else {
    cells <- which(is.na(table) | table != 0, arr.ind = TRUE)
    counts <- table[cells]
  }
  axes <- seq_along(dim(table))
  factors <- lapply(axes, function(axis) {
    labels <- dimnames(table)[[axis]]
    if (is.null(labels)) labels <- seq_len(dim(table)[axis])
    factor(labels, unique(labels))[cells[, axis]]
  })
  given <- c(names(dimnames(table)), character(length(axes)))[axes]
  names(factors) <- ifelse(nzchar(given), given, paste0("Var", axes))
  list(X = list2DF(factors), sample_weight = as.double(counts))
}

observations <- function(data, weights) {
  if (!inherits(data, c("table", "sparseMatrix"))) {
    weights <- if (!is.null(weights)) as_numbers(weights, "weights")
    return(list(X = as_factors(data, "data"), sample_weight = weights))
  }
  if (!is.null(weights)) fail("data is a table of counts, so it takes no weights.")
  occupied_cells(data)
}

polya_tree <- function(data, weights = NULL, method = "charged", ...) {
  options <- c(list(method = method, random_state = seed()), named_options(...))
  python("PolyaTree", observations(data, weights), options)
}

polya_forest <- function(data, weights = NULL, n_trees = 32, workers = NULL) {
  options <- list(n_trees = n_trees, workers = workers, random_state = seed())
  python("PolyaForest", observations(data, weights), options)
}

# Variables by name, from names or positions.
chosen <- function(object, variables) {
  if (is.numeric(variables)) variables <- names(object$categories)[variables]
  if (!is.null(variables)) as.list(unname(variables))
}

known_labels <- function(given) if (length(given)) lapply(by_name(given, "given"), as.character)

predict.izidpy_density <- function(object, newdata, variables = NULL, given = NULL, log = FALSE,
                                   ...) {
  newdata <- as_factors(newdata, "newdata")
  if (length(object$categories) == 1 && length(newdata) == 1) {
    names(newdata) <- names(object$categories)
  }
  logs <- member(
    object, "score_samples", list(X = newdata[names(newdata) %in% names(object$categories)]),
    list(variables = chosen(object, variables), given = chosen(object, given))
  )
  if (log) logs else exp(logs)
}

simulate.izidpy_density <- function(object, nsim = 1, seed = NULL, given = NULL, ...) {
  member(object, "sample", options = list(
    n_samples = nsim, random_state = if (is.null(seed)) seed() else seed,
    given = known_labels(given)
  ))
}

as.array.izidpy_density <- function(x, ...) {
  probabilities <- member(x, "to_dense")
  array(probabilities, unname(lengths(x$categories)), x$categories)
}

marginal <- function(object, variables, given = NULL) {
  variables <- chosen(object, variables)
  probabilities <- member(
    object, "conditional",
    options = list(variables = variables, given = known_labels(given))
  )
  categories <- object$categories[unlist(variables)]
  # Python's last variable varies fastest, and R's first.
  aperm(array(probabilities, rev(unname(lengths(categories))), rev(categories)))
}

need_tree <- function(tree) {
  if (!inherits(tree, "izidpy_polya_tree")) fail("tree must be a result of polya_tree().")
}

regions <- function(tree) {
  need_tree(tree)
  member(tree, "regions_")
}

cooccurrence <- function(tree, variables = NULL, pairs = "all", top = NULL) {
  need_tree(tree)
  options <- list(variables = chosen(tree, variables), pairs = pairs, top = top)
  member(tree, "cooccurrence", options = options)
}
