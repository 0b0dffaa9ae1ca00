# models.R FILE [OTHER]: fits models by lm, glm and qr, and saves what users read of them to FILE.
# With OTHER, an earlier run's file, it checks that the two agree.
set.seed(1)
n <- 120
data <- data.frame(u = rnorm(n), v = runif(n), group = gl(4, n / 4), weight = runif(n, 1, 2))
data$y <- 1 + data$u - 2 * data$v + rnorm(n)
data$z <- rnorm(n)
data$hit <- rbinom(n, 1, plogis(data$u))
data$both <- data$u + data$v
data$nearly <- data$both + 1e-9 * rnorm(n)

read_off <- function(fit) {
  suppressWarnings(list(
    coef(fit), coef(summary(fit)), fit$rank, fit$qr$pivot, residuals(fit), hatvalues(fit),
    predict(fit, data[1:9, ], se.fit = TRUE)[1:2], as.matrix(anova(fit))
  ))
}
x <- matrix(rnorm(n * 7), n)
square <- matrix(rnorm(49), 7)
independent <- list(
  read_off(lm(y ~ u + v + group, data)),
  read_off(lm(y ~ u * v, data, weights = weight)),
  read_off(glm(hit ~ u + v + group, binomial, data)),
  lm(cbind(y, z) ~ u + v, data)[c("coefficients", "residuals", "effects")],
  unclass(qr(x)), qr.Q(qr(x)), qr.coef(qr(x), data$y),
  unclass(qr(square)), lm.fit(square, data$y[1:7])[c("coefficients", "residuals", "effects")]
)
dependent <- list(
  read_off(lm(y ~ u + v + both + group, data)),
  read_off(lm(y ~ u + v + nearly + group, data)),
  read_off(glm(hit ~ u + v + both, binomial, data)),
  unclass(qr(cbind(x, 0, x[, 1]))), unclass(qr(t(x)))
)
signed <- x
signed[1, 1] <- -0
dependent <- c(dependent, list(unclass(qr(signed))))
stopifnot(is.na(dependent[[1]][[1]]["both"]), is.na(dependent[[2]][[1]]["nearly"]))

files <- commandArgs(TRUE)
saveRDS(list(independent, dependent), files[1])
if (length(files) > 1) {
  other <- readRDS(files[2])
  stopifnot(all.equal(independent, other[[1]], tolerance = 1e-10))
  stopifnot(all.equal(dependent, other[[2]], tolerance = 1e-10))
}
