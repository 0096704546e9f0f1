# Times the calls listed in a JSON file; see counts_peers.py.
suppressMessages({
  library(iZID)
  library(pscl)
})
arguments <- commandArgs(TRUE)
jobs <- jsonlite::read_json(arguments[1], simplifyVector = TRUE, simplifyDataFrame = FALSE)
least_seconds <- as.numeric(arguments[2])

regression <- function(x, model, exposure) {
  offset <- if (is.null(exposure)) numeric(length(x)) else log(exposure)
  dist <- if (grepl("nb", model)) "negbin" else "poisson"
  switch(model,
    poisson = glm(x ~ offset(offset), family = poisson),
    nb = MASS::glm.nb(x ~ offset(offset)),
    zip = ,
    zinb = zeroinfl(x ~ offset(offset) | 1, dist = dist),
    hurdle(x ~ offset(offset) | 1, dist = dist)
  )
}

# Starting values as in dis.kstest's defaults, with unit beta shapes as in the manual.
mle <- function(x, model) {
  switch(model,
    poisson = poisson.mle(x),
    nb = nb.mle(x, max(x), mean(x > 0)),
    bb = bb.mle(x, max(x) + 1, 1, 1),
    bnb = bnb.mle(x, max(x), 1, 1),
    zip = poisson.zihmle(x, "zi"),
    zinb = nb.zihmle(x, max(x), mean(x > 0), "zi"),
    zibb = bb.zihmle(x, max(x) + 1, 1, 1, "zi"),
    zibnb = bnb.zihmle(x, max(x), 1, 1, "zi")
  )
}

prepare <- function(job) {
  x <- as.numeric(job$x)
  model <- job$model
  draw <- function(sampler) {
    function() sampler(length(x), 0.3, model, 5, r = 2, p = 0.2, alpha1 = 2, alpha2 = 3, n = 20)
  }
  switch(job$name,
    regression = function() regression(x, model, job$exposure),
    inflation = function() lapply(c("nb", "zinb"), regression, x = x, exposure = NULL),
    mle = function() mle(x, model),
    dis.kstest = function() dis.kstest(x, distri = model),
    model.lrt = {
      tests <- lapply(c("nb", model), function(distri) dis.kstest(x, distri = distri))
      function() model.lrt(tests[[1]], tests[[2]])
    },
    sample.zi = draw(sample.zi),
    sample.h = draw(sample.h)
  )
}

set.seed(1)
attempt <- function(expression) try(suppressWarnings(expression), silent = TRUE)
for (job in jobs) {
  call <- attempt(prepare(job))
  if (least_seconds > 0 && job$name %in% c("mle", "sample.zi", "sample.h")) {
    for (warm_up in 1:2) attempt(call()) # R compiles a function on its second call
  }
  started <- proc.time()
  runs <- 0
  repeat {
    failed <- inherits(attempt(call()), "try-error")
    runs <- runs + 1
    spent <- proc.time() - started
    if (failed || spent[["elapsed"]] >= least_seconds) break
  }
  cat("seconds", sum(spent[1:2]) / runs, spent[["elapsed"]] / runs, failed, "\n")
}
