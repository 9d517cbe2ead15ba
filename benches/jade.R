# Times one job with one R package: jade.R PACKAGE JOB ROWS COLUMNS ORDER INPUT OUTPUT
# Prints the seconds, start-up and reading not counted, and writes the last model's sources.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
size <- as.integer(arguments[3:5])
# A row-major matrix read column by column is its transpose, which is what both packages want.
X <- matrix(readBin(arguments[6], "double", size[1] * size[2]), size[2], size[1])
invisible(loadNamespace(package))

sources <- function(X, order) {
  if (package == "ica") return(ica::icajade(X, order)$S)
  JADE::JADE(X, order, maxiter = 1000)$S
}
sweep <- function() {
  for (order in seq_len(size[3])) {
    # A model that fails to converge still took its time.
    models <- lapply(1:2, function(first) {
      tryCatch(sources(X[, seq(first, size[1], 2)], order), error = function(e) X[, 1:order])
    })
    sort(abs(cor(do.call(cbind, models))), decreasing = TRUE)
  }
  models[[1]]
}

best <- Inf
start <- Sys.time()
repeat {
  before <- Sys.time()
  result <- if (arguments[2] == "blocks") sweep() else sources(X, size[3])
  best <- min(best, as.numeric(Sys.time() - before, units = "secs"))
  if (as.numeric(Sys.time() - start, units = "secs") > 1) break
}
writeBin(as.vector(result), arguments[7])
cat(best)
