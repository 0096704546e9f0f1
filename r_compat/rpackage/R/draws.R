# R's own random numbers, which Python's samplers ask for in iZID's order.

draw <- function(family, size, ...) {
  random <- switch(family,
    uniform = stats::runif,
    bernoulli = function(size, probability) stats::rbinom(size, 1, probability),
    poisson = stats::rpois,
    nb = stats::rnbinom,
    bb = extraDistr::rbbinom,
    bnb = extraDistr::rbnbinom
  )
  as.double(random(size, ...))
}
