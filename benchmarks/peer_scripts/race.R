# Times an expression in x, whose value is the answer: Rscript race.R FILE ROWS PACKAGE EXPRESSION
given <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(given[3], character.only = TRUE))
values <- readBin(given[1], "double", file.size(given[1]) / 8)
x <- matrix(values, nrow = as.integer(given[2]), byrow = TRUE)
if (given[3] == "changepoint") x <- drop(x)
call <- parse(text = given[4])

# R's CPU clock counts whole milliseconds, so this is the time on the wall.
seconds <- c()
sink(nullfile())
while (sum(seconds) < if (length(seconds) > 1) 0.2 else 1) {
  set.seed(1)
  start <- Sys.time()
  found <- suppressMessages(suppressWarnings(eval(call)))
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
sink()
cat(min(seconds), format(found, scientific = FALSE))
