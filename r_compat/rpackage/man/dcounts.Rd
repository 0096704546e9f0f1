\name{dcounts}
\alias{dcounts}
\alias{pcounts}
\alias{qcounts}
\alias{rcounts}
\encoding{UTF-8}
\title{The Twelve Count Distributions}
\description{Probabilities, quantiles and random values, at any real \code{r}.}
\usage{
dcounts(x, model, params, log = FALSE)
pcounts(q, model, params, lower.tail = TRUE, log.p = FALSE)
qcounts(p, model, params)
rcounts(n, model, params)
}
\arguments{
  \item{x, q}{Counts.}
  \item{p}{Probabilities.}
  \item{n}{How many values to draw, or a vector of that length.}
  \item{model}{One of those in \code{\link{fit_counts}}.}
  \item{params}{Every parameter of the model by name, as \code{coef} of a fit gives them.}
  \item{log, log.p}{Return logarithms.}
  \item{lower.tail}{P(X <= q), or else P(X > q).}
}
\value{Numbers, with the names and the shape of the first argument.}
\examples{
dcounts(0:3, "zinb", c(r = 0.4, p = 0.1, phi = 0.2))
}
