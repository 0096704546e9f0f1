\name{write_report}
\alias{plot.izidpy_result}
\alias{write_report}
\encoding{UTF-8}
\title{Plots and Reports}
\description{
  \code{plot} draws a result on the current device, as an image, or writes it to a file.
  \code{write_report} writes one self-contained HTML page.
}
\usage{
\method{plot}{izidpy_result}(x, type = NULL, ..., file = NULL, width = 7, height = 5)
write_report(result, path, title = NULL, notes = character(), command = NULL)
}
\arguments{
  \item{x}{A result.}
  \item{type}{One of the result's plots, listed below. The first is the default.}
  \item{...}{The plot's settings, listed below in brackets.}
  \item{file}{A .pdf, .svg or .png file. The first two are vector graphics.}
  \item{width, height}{The size of that file's figure, in inches.}
  \item{result}{A result of \code{identify_counts}; a tree, a forest or a list of both; or one or a
    list of the results for binary deficits.}
  \item{path}{The .html file to write.}
  \item{title, notes, command}{Plain text for the page.}
}
\details{
  \describe{
    \item{A fit}{\code{"rootogram"} (\code{bins}), \code{"cdf"} (\code{tail}).}
    \item{A test}{\code{"null_distribution"}, \code{"cdf"}, and for goodness of fit
      \code{"rootogram"}.}
    \item{An identification}{\code{"overview"} (\code{features}), and a fit's plots
      (\code{feature}, \code{model}).}
    \item{A tree or forest}{\code{"two_way"} (\code{rows}, \code{columns}, \code{show}, \code{tree},
      \code{top}), and for a tree \code{"network"} (\code{variables}, \code{pairs}, \code{top}).}
    \item{Components}{\code{"loadings"} (\code{component}, \code{top}), and for binary PCA
      \code{"joint_histogram"} (\code{block}, \code{k}), \code{"r2_curve"} and \code{"block_r2"}.}
    \item{A comparison}{\code{"reconstruction"} (\code{measure}).}
  }
}
\value{\code{x} or \code{path}, invisibly.}
\examples{
plot(fit_counts(sample.zi(200, phi = 0.3, lambda = 4), "poisson"))
}
