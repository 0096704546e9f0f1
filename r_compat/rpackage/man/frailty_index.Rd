\name{frailty_index}
\alias{frailty_index}
\alias{joint_histogram}
\encoding{UTF-8}
\title{The Frailty Index and the Joint Histogram}
\description{
  The frailty index is each person's mean deficit, over the items observed for that person. The
  joint histogram is the share of people who have both of two deficits.
}
\usage{
frailty_index(x, min_observed = 0.8)
joint_histogram(x)
}
\arguments{
  \item{x}{People by items, as a matrix, a data frame or a sparse matrix: 0, 1, logical, no/yes or
    \code{NA}, which is never read as 0. The index also takes grades between 0 and 1.}
  \item{min_observed}{The least share of the items that a person must have. Below it the index is
    \code{NA}.}
}
\value{A vector with the people's names; a matrix of items by items.}
\examples{
frailty_index(rbind(first = c(0, 1, 1, NA, 0), second = c(0, 0, 0.5, 0, 0)))
}
