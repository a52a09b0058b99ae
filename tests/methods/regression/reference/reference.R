# Simulates rows.csv, and writes R's figures for it to figures.txt. Run here: Rscript reference.R
library(MASS); library(nnet); set.seed(7); n <- 300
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

m <- lm(y ~ a + e + region, d); x <- model.matrix(m); r <- summary(m); u <- resid(m)
say("linear", coef(r), confint(m)); say("betas", coef(m)[-1] * apply(x[, -1], 2, sd) / sd(d$y))
say("summary", n, sqrt(r$r.squared), r$r.squared, r$adj.r.squared, r$sigma, sum(diff(u)^2) / sum(u^2))
say("anova", anova(lm(y ~ 1, d), m)[2, c(4, 3, 5, 6)]); say("effects", drop1(m, test = "F")[-1, c(2, 1, 5, 6)])
left <- function(v, j) resid(lm(v ~ x[, -j] - 1))
say("overlap", cor(x[, -1], d$y), sapply(2:6, function(j) cor(left(x[, j], j), left(d$y, j))),
    sapply(2:6, function(j) cor(left(x[, j], j), d$y)), diag(solve(cor(x[, -1]))))
k <- svd(sweep(x, 2, sqrt(colSums(x^2)), "/")); say("condition", k$d^2, k$d[1] / k$d, prop.table(t(k$v^2) / k$d^2, 2))
both <- cbind(d$y, x[, -1]); say("descriptives", colMeans(both), apply(both, 2, sd)); say("correlations", cor(both))
top <- order(-cooks.distance(m))[1:3]; say("influence", top, u[top], rstandard(m)[top], hatvalues(m)[top], cooks.distance(m)[top])
say("worst", order(-abs(u))[1:5])
say("means", predict(m, data.frame(a = mean(d$a), e = mean(d$e), region = levels(d$region)), interval = "confidence", se.fit = TRUE)[1:2])
say("products", coef(summary(lm(y ~ a + e + sex + I(a^2) + I(a * e) + e:sex, d)))[, 1:2])
say("precision", coef(summary(update(m, weights = w)))[, 1:4], summary(update(m, weights = w))$r.squared)
say("add", add1(lm(y ~ a + e, d), every, test = "F")[-1, 5:6])
for (way in c("forward", "backward")) for (k in c(2, log(n))) {
  from <- if (way == "forward") ~ 1 else every; name <- paste0(way, if (k == 2) "_aic" else "_bic")
  say(paste0("linear_", name), step(lm(update(from, y ~ .), d), list(upper = every), direction = way, k = k, trace = 0)$anova$AIC)
  say(paste0("logistic_", name), step(glm(update(from, flag ~ .), binomial, d), list(upper = every), direction = way, k = k, trace = 0)$anova$AIC)
}
say("subsets", sapply(1:8, function(size) min(combn(all.vars(every), size, function(v) extractAIC(lm(reformulate(v, "y"), d))[2]))))

m <- glm(flag ~ a + e + region, binomial, d, control = tight); r <- coef(summary(m)); p <- fitted(m); hit <- m$y
say("logistic", r[, 1:2], r[, 3]^2, r[, 4], exp(cbind(coef(m), confint.default(m))))
gain <- m$null.deviance - m$deviance; cs <- 1 - exp(-gain / n)
say("logistic_fit", n, m$null.deviance, m$deviance, gain, 5, pchisq(gain, 5, lower.tail = FALSE), AIC(m), BIC(m),
    cs, cs / (1 - exp(-m$null.deviance / n)), gain / m$null.deviance)
say("ratio", drop1(m, test = "LRT")[-1, c(2, 4, 1, 5)]); say("wald", r[2:3, 3]^2, coef(m)[4:6] %*% solve(vcov(m)[4:6, 4:6], coef(m)[4:6]))
say("sizes", coef(m)[-1] * apply(x[, -1], 2, sd) * sqrt(3) / pi, log(2) / coef(m)[-1]); say("estimate_correlations", cov2cor(vcov(m)))
tenth <- cut(p, quantile(p, 0:10 / 10), include.lowest = TRUE); o <- rowsum(cbind(1 - hit, hit), tenth); e <- rowsum(cbind(1 - p, p), tenth)
say("hosmer", sum((o - e)^2 / e)); say("tenths", o[, 1], e[, 1], o[, 2], e[, 2])
say("classified", table(hit, p > 0.5)); say("cutoff", table(hit, p >= 0.3)); say("cases", table(d$flag), table(d$region))
say("rao", add1(glm(flag ~ a + e, binomial, d, control = tight), every, test = "Rao")$Rao[-1])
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
fit3 <- function(form) multinom(form, d, trace = FALSE, reltol = 1e-15, maxit = 2000, Hess = TRUE)
m <- fit3(class ~ b + e + sex); say("multinomial", t(coef(m)), t(summary(m)$standard.errors))
say("multinomial_ratio", sapply(c(class ~ e + sex, class ~ b + sex, class ~ b + e), function(form) fit3(form)$deviance))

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
m <- lda(x, d$class); z <- predict(m, x)$x; flip <- diag(sign(colMeans(z[d$class == "top", ]))); z <- z %*% flip; a <- m$scaling %*% flip
say("lda_sizes", predict(m, x[1:4, ])$posterior); say("priors", m$prior, m$counts)
cv <- lda(x, d$class, CV = TRUE); say("leave_one_out", table(d$class, max.col(cv$posterior, "first"))); say("leave_one_out_first", cv$posterior[1:4, ])
say("separate", predict(qda(z, d$class), z[1:4, ])$posterior); say("casewise", z[1:4, ])
within <- resid(lm(x ~ d$class)); S <- crossprod(within) / (n - 3); r <- summary(manova(x ~ d$class), test = "Wilks")
say("eigenvalues", r$Eigenvalues[1:2], cancor(x, model.matrix(~ class, d)[, -1])$cor); say("wilks", r$stats[1, 2])
say("unstandardised", rbind(-colMeans(x) %*% a, a)); say("standardised", a * sqrt(diag(S)))
say("structure", cor(within, resid(lm(z ~ d$class)))); say("centroids", rowsum(z, d$class) / m$counts)
fisher <- solve(S, t(m$means)); say("fisher", rbind(log(m$prior) - colSums(fisher * t(m$means)) / 2, fisher))
say("group_statistics", t(m$means), colMeans(x), sapply(split(d[v], d$class), sapply, sd), apply(x, 2, sd))
say("equal_means", t(sapply(v, function(j) unlist(anova(lm(x[, j] ~ d$class))[1, 4:5])))); say("within", cor(within))
logs <- c(sapply(split(d[v], d$class), function(rows) log(det(cov(rows)))), log(det(S)))
say("determinants", logs); say("box", (n - 3) * logs[4] - sum((m$counts - 1) * logs[1:3]))
dummies <- model.matrix(~ region, d)[, -1]
say("f_to_enter", anova(lm(a ~ e + class, d))[2, 4], summary(manova(dummies ~ e + class, d), test = "Wilks")$stats[2, c(3, 6)])

x <- d[c("a", "b", "c", "d", "e", "f")]; m <- prcomp(x, scale. = TRUE); flip <- diag(sign(colSums(m$rotation[, 1:2])))
say("pca", m$sdev^2); say("scores", scale(m$x[, 1:2] %*% flip)[1:4, ]); say("covariance", prcomp(x)$sdev^2)
say("score_coefficients", m$rotation[, 1:2] %*% flip %*% diag(1 / m$sdev[1:2]))
m <- factanal(x, 2, rotation = "none", scores = "regression", control = list(opt = list(factr = 1)))
say("ml", loadings(m), 1 - m$uniquenesses, m$STATISTIC, m$dof, m$PVAL, m$scores[1:4, ])
say("ml_varimax", loadings(varimax(loadings(m), eps = 1e-14)))
