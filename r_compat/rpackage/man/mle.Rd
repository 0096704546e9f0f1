\name{mle}
\alias{poisson.mle}
\alias{poisson.zihmle}
\alias{nb.mle}
\alias{nb.zihmle}
\alias{bb.mle}
\alias{bb.zihmle}
\alias{bnb.mle}
\alias{bnb.zihmle}
\encoding{UTF-8}
\title{Maximum-Likelihood Fits, as in iZID}
\description{
  Fit a Poisson, negative binomial, beta-binomial or beta negative binomial distribution. The
  \code{zihmle} functions add zero inflation or a hurdle.
}
\usage{
poisson.mle(x)
nb.mle(x, r = NULL, p = NULL, lowerbound = NULL, upperbound = NULL)
bb.mle(x, n = NULL, alpha1 = NULL, alpha2 = NULL,
       lowerbound = NULL, upperbound = NULL)
bnb.mle(x, r = NULL, alpha1 = NULL, alpha2 = NULL,
        lowerbound = NULL, upperbound = NULL)

poisson.zihmle(x, type = c("zi", "h"), lowerbound = NULL, upperbound = NULL)
nb.zihmle(x, r = NULL, p = NULL, type = c("zi", "h"),
          lowerbound = NULL, upperbound = NULL)
bb.zihmle(x, n = NULL, alpha1 = NULL, alpha2 = NULL, type = c("zi", "h"),
          lowerbound = NULL, upperbound = NULL)
bnb.zihmle(x, r = NULL, alpha1 = NULL, alpha2 = NULL, type = c("zi", "h"),
           lowerbound = NULL, upperbound = NULL)
}
\arguments{
  \item{x}{Counts, without \code{NA}.}
  \item{r, p, n, alpha1, alpha2}{Starting values. The maximum does not depend on them. The beta
    negative binomial is symmetric in \code{r} and \code{alpha2}, whose estimates come in the order
    of their starting values.}
  \item{type}{\code{"zi"} for zero inflation, \code{"h"} for a hurdle.}
  \item{lowerbound, upperbound}{Bounds on the parameters. \code{p} stays \code{lowerbound} away from
    0 and 1. Unlike iZID, there are none by default.}
}
\details{
  \code{r} is real and \code{n} is whole. If zero inflation would need a negative \code{phi}, the
  result is the plain fit with \code{phi} = 0, and there is a warning. A huge or tiny estimate means
  that the maximum lies at a limit of the family, which \code{\link{fit_counts}} names.
}
\value{A matrix of one row: the parameters, then \code{phi} if there is one, then \code{loglik}.}
\examples{
mites <- rep(0:7, c(70, 38, 17, 10, 9, 3, 2, 1))
nb.mle(mites)
poisson.zihmle(mites, type = "h")
}
