# Writes glmnet's figures for rows.csv, and for a wide table, to glmnet.txt. Run here: Rscript glmnet.R
library(glmnet); tight <- list(thresh = 1e-22, maxit = 1e8, fdev = 0, devmax = 1, prec = 1e-14, pmin = 1e-15)
d <- read.csv("rows.csv")
tall <- with(d, cbind(a, b, c, d, e, f, sapply(sort(unique(region)), `==`, region), sex == "m"))
wide <- outer(1:45, 1:70, function(i, j) sin(0.37 * i * i * j + j))
s <- 2 * wide[, 1] - 1.5 * wide[, 2] + wide[, 3] + cos(1:45 * 5)
sets <- list(
  tall = list(x = tall, w = rep(1, 300), y = d$y, flag = d$flag, class = d$class),
  weighted = list(x = tall, w = d$w, y = d$y, flag = d$flag, class = d$class),
  wide = list(x = wide, w = rep(1, 45), y = s, flag = s > 0, class = 1 + (s > -1) + (s > 1)))
families <- c(y = "gaussian", flag = "binomial", class = "multinomial")
shares <- c(ridge = 0, lasso = 1, elastic_net = 0.3)

sink("glmnet.txt"); options(digits = 9)
say <- function(name, ...) cat(name, signif(as.numeric(c(...)), 9), "\n")
against_first <- function(b) if (is.list(b)) unlist(lapply(b[-1], function(own) as.numeric(own - b[[1]]))) else as.numeric(b)
for (name in names(sets)) for (target in names(families)) {
  set <- sets[[name]]; folds <- (seq_along(set$w) - 1) %% 5 + 1
  run <- function(f, ...) f(set$x, set[[target]], family = families[[target]], weights = set$w, ...)
  usual <- run(cv.glmnet, foldid = folds, control = list(thresh = 1e-10))  # its own path
  say(paste(name, target, "usual", sep = "."), length(usual$lambda), usual$lambda[1:2], usual$lambda.min, usual$lambda.1se)
  for (penalty in names(shares)) {
    key <- function(what) paste(name, target, penalty, what, sep = "."); alpha <- shares[[penalty]]
    say(key("b"), against_first(coef(run(glmnet, alpha = alpha, lambda = c(0.2, 0.1, 0.05, 0.02), control = tight), s = 0.02)))
    lambda <- usual$lambda[1] * exp(seq(-log(max(alpha, 0.001)), log(if (name == "wide") 1e-2 else 1e-4), length.out = 15))
    cv <- run(cv.glmnet, alpha = alpha, lambda = lambda, foldid = folds, control = tight)
    half <- if (target == "y") 1 else 2  # the deviance is twice the log loss
    say(key("path"), lambda, cv$nzero, cv$glmnet.fit$dev.ratio, cv$cvm / half, cv$cvsd / half)
    say(key("chosen"), cv$lambda.min, cv$lambda.1se)
  }
}
products <- with(d, cbind(a, e, sex == "m", a^2, a * e, e * (sex == "m")))
say("products", as.numeric(coef(glmnet(products, d$y, lambda = 0.005, control = tight))))
