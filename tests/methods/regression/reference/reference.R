# Simulates rows.csv, and writes R's figures for special cases to figures.txt. Run here: Rscript reference.R
library(MASS); set.seed(7); n <- 300
f <- rnorm(n); g <- 0.4 * f + rnorm(n); noisy <- function(v, s) round(v + rnorm(n, 0, s), 2)
d <- data.frame(
  a = noisy(50 + 8 * f, 5), b = noisy(3 * f, 2), c = noisy(10 + f + 0.4 * g, 1),
  d = noisy(200 + 30 * g, 20), e = noisy(g, 0.7), f = noisy(5 + g - 0.3 * f, 1),
  region = sample(c("east", "north", "south", "west"), n, TRUE), sex = sample(c("f", "m"), n, TRUE),
  w = sample(1:4, n, TRUE))
s <- with(d, 0.08 * (a - 50) - 0.5 * e + 0.12 * b + 0.9 * (region == "north"))
d$y <- noisy(20 + 3 * s, 3); d$flag <- ifelse(s + rlogis(n) > 0.5, "yes", "no")
d$class <- c("low", "mid", "top")[max.col(cbind(0, 0.8 * g, s) - log(-log(matrix(runif(3 * n), n))))]
d$count <- rpois(n, exp(1.5 + 0.25 * s)); d$amount <- round(rgamma(n, 5) * exp(1 + 0.2 * s), 2)
write.csv(d, "rows.csv", row.names = FALSE, quote = FALSE)

sink("figures.txt")
say <- function(name, ...) cat(name, signif(unlist(lapply(list(...), function(it) as.numeric(unlist(it)))), 9), "\n")  # matrices go by column
for (v in c("region", "sex", "class", "flag")) d[[v]] <- factor(d[[v]])
options(contrasts = c("contr.SAS", "contr.poly"))  # the last category is the reference
tight <- glm.control(1e-14, 200); every <- ~ a + b + c + d + e + f + region + sex

m <- lm(y ~ a + e + region, d)
say("products", coef(summary(lm(y ~ a + e + sex + I(a^2) + I(a * e) + e:sex, d)))[, 1:2])
say("precision", coef(summary(update(m, weights = w)))[, 1:4], summary(update(m, weights = w))$r.squared)
say("add", add1(lm(y ~ a + e, d), every, test = "F")[-1, 5:6])
for (way in c("forward", "backward")) for (k in c(2, log(n))) {
  from <- if (way == "forward") ~ 1 else every; name <- paste0(way, if (k == 2) "_aic" else "_bic")
  say(paste0("linear_", name), step(lm(update(from, y ~ .), d), list(upper = every), direction = way, k = k, trace = 0)$anova$AIC)
  say(paste0("logistic_", name), step(glm(update(from, flag ~ .), binomial, d), list(upper = every), direction = way, k = k, trace = 0)$anova$AIC)
}

hit <- d$flag == "yes"
cells <- aggregate(cbind(yes = flag == "yes", no = flag == "no") ~ region + sex, d, sum)
m <- glm(cbind(yes, no) ~ region + sex, quasibinomial, cells, control = tight)
say("grouped", sum(resid(m, "pearson")^2), m$deviance, m$df.residual); say("scaled", coef(summary(m))[, 2])
p <- predict(m, d); pairs <- sign(outer(p[hit == 1], p[hit == 0], "-"))
say("concordance", mean(pairs > 0), mean(pairs < 0), mean(pairs == 0), mean(pairs), sum(pairs) / sum(pairs != 0),
    sum(pairs) / choose(n, 2), wilcox.test(p[hit == 1], p[hit == 0], exact = FALSE)$statistic / length(pairs))
codings <- list(simple = contr.SAS(4) - 1 / 4, deviation = contr.sum(4), difference = sweep(contr.helmert(4), 2, 2:4, "/"),
                helmert = sweep(contr.helmert(4), 2, 2:4, "/")[4:1, 3:1], repeated = -contr.sdif(4), polynomial = contr.poly(4))
for (name in names(codings))
  say(name, coef(summary(glm(flag ~ a + region, binomial, d, contrasts = list(region = codings[[name]]), control = tight)))[, 1:2])

families <- list(poisson_log = poisson(), poisson_square_root = poisson("sqrt"), poisson_identity = poisson("identity"),
                 gamma_log = Gamma("log"), gamma_inverse = Gamma(), normal_log = gaussian("log"), normal_identity = gaussian())
for (name in names(families)) {
  d$target <- if (startsWith(name, "poisson")) d$count else d$amount
  refit <- function(form) suppressWarnings(glm(form, families[[name]], d, control = tight,
    start = c(families[[name]]$linkfun(mean(d$target)), numeric(ncol(model.matrix(form, d)) - 1))))
  m <- refit(target ~ a + e + region); r <- summary(m)
  without <- sapply(c(target ~ e + region, target ~ a + region, target ~ a + e), function(form) refit(form)$deviance)
  say(name, coef(r)[, 1:2], m$null.deviance, m$deviance, r$dispersion, AIC(m), without, fitted(m)[1:3])
}

v <- c("a", "b", "d", "e"); x <- as.matrix(d[v]); m <- lda(x, d$class, prior = rep(1 / 3, 3))
say("lda", predict(m, x[1:4, ])$posterior); say("lda_table", table(d$class, predict(m, x)$class))
m <- lda(x, d$class); z <- predict(m, x)$x
say("lda_sizes", predict(m, x[1:4, ])$posterior); say("leave_one_out_first", lda(x, d$class, CV = TRUE)$posterior[1:4, ])
say("separate", predict(qda(z, d$class), z[1:4, ])$posterior)

x <- d[c("a", "b", "c", "d", "e", "f")]; m <- prcomp(x, scale. = TRUE); flip <- diag(sign(colSums(m$rotation[, 1:2])))
say("scores", scale(m$x[, 1:2] %*% flip)[1:4, ])
m <- factanal(x, 2, rotation = "none", scores = "regression", control = list(opt = list(factr = 1)))
say("ml_scores", m$scores[1:4, ])
say("ml_varimax", loadings(varimax(loadings(m), eps = 1e-14)))
