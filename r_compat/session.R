# What session.py needs on R's side.

# Format 2 spells out compact sequences and lazily made strings.
as_bytes <- function(value) serialize(value, NULL, version = 2)

call_with_bytes <- function(name, arguments) {
  called <- get(name, mode = "function")
  as_bytes(tryCatch(
    list(value = do.call(called, unserialize(arguments))),
    error = function(error) list(error = conditionMessage(error))
  ))
}

package_versions <- function(names) {
  loads <- function(name) suppressMessages(requireNamespace(name, quietly = TRUE))
  found <- Filter(loads, unlist(names))
  versions <- lapply(found, function(name) as.character(utils::packageVersion(name)))
  c(list(R = as.character(getRversion())), stats::setNames(versions, found))
}

# Evaluates `code` on a stream of its own, given as a seed or as an earlier state, and leaves the
# session's stream as it was.
on_stream <- function(stream, code) {
  outer <- globalenv()[[".Random.seed"]]
  on.exit(
    if (is.null(outer)) rm(".Random.seed", envir = globalenv())
    else assign(".Random.seed", outer, globalenv())
  )
  if (length(stream) == 1) set.seed(stream) else assign(".Random.seed", stream, globalenv())
  list(value = code, state = globalenv()[[".Random.seed"]])
}

draw_on_stream <- function(stream, ...) on_stream(stream, draw(...))

# Whether a notebook should convert this object with izidpy's serialiser.
is_for_izidpy <- function(value) {
  inherits(value, c("dis.kstest", "izidpy_result")) ||
    is.data.frame(value) && !any(vapply(value, is.list, NA)) ||
    is.matrix(value) && nrow(value) == 1 && identical(rev(colnames(value))[1], "loglik")
}
