\name{sample.zi}
\alias{sample.zi}
\alias{sample.h}
\encoding{UTF-8}
\title{Draw Zero-Inflated and Hurdle Counts, as in iZID}
\description{
  After one \code{\link{set.seed}}, these return the very values that iZID returns.
}
\usage{
sample.zi(N, phi, distri = "poisson", lambda = NA, r = NA, p = NA,
          alpha1 = NA, alpha2 = NA, n = NA)
sample.h(N, phi, distri = "poisson", lambda = NA, r = NA, p = NA,
         alpha1 = NA, alpha2 = NA, n = NA)
}
\arguments{
  \item{N}{The sample size.}
  \item{phi}{The share of structural zeros, or for a hurdle of all zeros.}
  \item{distri}{\code{"poisson"}, \code{"nb"}, \code{"bb"} or \code{"bnb"}. The last two need the
    package extraDistr.}
  \item{lambda, r, p, alpha1, alpha2, n}{The family's parameters. \code{r} and \code{n} are rounded
    up, with a warning; \code{\link{rcounts}} does not round.}
}
\details{
  Where iZID's \code{sample.h} would draw and discard over 20 million zeros, positive values are
  drawn directly. They have the same distribution, but are not the same values.
}
\value{A vector of counts.}
\examples{
table(sample.h(100, phi = 0.5, lambda = 2))
}
