# The twelve distributions at given parameters, in R's d, p, q, r pattern.

evaluate <- function(method, model, params, data = list(), options = list()) {
  call <- sys.call(-1)
  params <- by_name(params, "params")
  law <- python("distribution", options = list(model = model, params = params), call = call)
  member(law, method, data, options, call)
}

dcounts <- function(x, model, params, log = FALSE) {
  evaluate(if (log) "logpmf" else "pmf", model, params, list(k = as_numbers(x)))
}

pcounts <- function(q, model, params, lower.tail = TRUE, log.p = FALSE) {
  method <- paste0(if (log.p) "log", if (lower.tail) "cdf" else "sf")
  evaluate(method, model, params, list(k = as_numbers(q, "q")))
}

qcounts <- function(p, model, params) {
  quantiles <- evaluate("ppf", model, params, list(q = as_numbers(p, "p")))
  pmax(quantiles, 0) # at p = 0, SciPy's rule gives -1 and R's gives 0
}

rcounts <- function(n, model, params) {
  evaluate("rvs", model, params, options = list(size = n, rng = seed()))
}
