# Writes R's version of every table, for rows.csv, to tables.txt. Run here: Rscript tables.R
suppressMessages({library(MASS); library(nnet); library(car); library(emmeans); library(psych); library(GPArotation)})
d <- read.csv("rows.csv", stringsAsFactors = TRUE); n <- nrow(d)
options(contrasts = c("contr.SAS", "contr.poly"))  # the last category is the reference
tight <- glm.control(1e-14, 200); fields <- c("a", "b", "c", "d", "e", "f", "region", "sex"); every <- reformulate(fields)
sink("tables.txt")
say <- function(title, ...)  # a line of "case: title: figures", with matrices by column
  cat(case, ": ", title, ": ", paste(signif(unlist(lapply(list(...), function(it) as.numeric(unlist(it)))), 9), collapse = " "), "\n", sep = "")
upper <- function(statistic, df) pchisq(statistic, df, lower.tail = FALSE)
confusion <- function(actual, predicted) { counts <- table(actual, predicted); c(counts, diag(counts) / rowSums(counts)) }
grid_means <- function(m) do.call(rbind, lapply(c("a", "e", "region"), function(v) {
  at <- if (v == "region") list() else setNames(list(seq(min(d[[v]]), max(d[[v]]), length.out = 5)), v)
  found <- summary(emmeans(m, v, at = at, weights = "proportional", type = "response", df = if (inherits(m, "glm")) Inf else m$df.residual))
  unname(as.matrix(found[c(2, 3, 5, 6)]))
}))

case <- "linear"; m <- lm(y ~ a + e + region, d); x <- model.matrix(m); r <- summary(m); u <- resid(m)
say("Coefficients", coef(r)[, 1:2], NA, coef(m)[-1] * apply(x[, -1], 2, sd) / sd(d$y), coef(r)[, 3:4], confint(m))
say("Model summary", n, sqrt(r$r.squared), r$r.squared, r$adj.r.squared, r$sigma, durbinWatsonTest(u))
t <- anova(lm(y ~ 1, d), m); squares <- c(t$Sum[2], t$RSS[2:1]); df <- c(t$Df[2], t$Res.Df[2:1])
say("ANOVA", squares, df, (squares / df)[1:2], NA, t$F[2], NA, NA, t$Pr[2], NA, NA)
say("Tests of effects", Anova(m)[1:3, ])
left <- function(v, j) resid(lm(v ~ x[, -j] - 1)); inflation <- vif(lm(d$y ~ ., data.frame(x[, -1])))
say("Correlations and collinearity", cor(x[, -1], d$y), sapply(2:6, function(j) cor(left(x[, j], j), left(d$y, j))),
    sapply(2:6, function(j) cor(left(x[, j], j), d$y)), 1 / inflation, inflation)
k <- svd(sweep(x, 2, sqrt(colSums(x^2)), "/")); say("Condition indices", k$d^2, k$d[1] / k$d, prop.table(t(k$v^2) / k$d^2, 2))
say("Covariances of the estimates", vcov(m))
both <- cbind(d$y, x[, -1]); say("Descriptive statistics", colMeans(both), apply(both, 2, sd)); say("Correlations", cor(both))
each <- cbind(d$y, fitted(m), u, u / abs(fitted(m)), rstandard(m), hatvalues(m), cooks.distance(m))
say("Worst-fitted rows", each[order(-abs(u))[1:15], ]); say("Most influential rows", each[order(-each[, 7])[1:15], ])
say("Estimated means", grid_means(m))
terms <- c(1, 40, 2, 0, 1, 0); say("Term by term", terms, NA, coef(m), NA, terms * coef(m), predict(m, data.frame(a = 40, e = 2, region = "north")))

# Outliers go to three standard deviations (over n). Neighbours in mean merge while a pooled t test gives p > 0.05.
case <- "prepared"; limits <- mean(d$count) + c(-3, 3) * sd(d$count) * sqrt(1 - 1 / n); group <- as.character(d$region)
whole <- lm(y ~ region, d)
repeat {
  means <- sort(tapply(d$y, group, mean)); sizes <- c(table(group)[names(means)])
  p <- 2 * pt(-diff(means) / sigma(whole) / sqrt(1 / sizes[-1] + 1 / sizes[-length(sizes)]), whole$df.residual)
  if (max(p) <= 0.05) break
  group[group == names(means)[which.max(p) + 1]] <- names(means)[which.max(p)]
}
say("Automatic preparation", sum(d$count < limits[1] | d$count > limits[2]), signif(limits, 4), nlevels(d$region), length(means))
say("Tests of effects", Anova(lm(y ~ pmin(pmax(count, limits[1]), limits[2]) + group, d))[1:2, ])

for (case in c("gamma", "poisson")) {
  d$target <- if (case == "gamma") d$amount else d$count
  m <- glm(target ~ a + e + region, if (case == "gamma") Gamma("log") else poisson, d, control = tight); r <- coef(summary(m))
  scale <- summary(m)$dispersion; gain <- (m$null.deviance - m$deviance) / scale
  say("Coefficients", r[, 1:2], r[, 3]^2, upper(r[, 3]^2, 1), confint.default(m), exp(coef(m)))
  say("Model fit", n, m$null.deviance, m$deviance, sum(resid(m, "pearson")^2), scale, gain, 5, upper(gain, 5), AIC(m), BIC(m))
  say("Likelihood-ratio tests", drop1(m)$Deviance[-1], Anova(m, test.statistic = "LR"))
  say("Wald tests", Anova(m, test.statistic = "Wald")[c(2, 1, 3)]); say("Estimated means", grid_means(m))
}
terms <- c(1, 40, 2, 0, 1, 0); say("Term by term", terms, NA, coef(m), NA, terms * coef(m), sum(terms * coef(m)))

case <- "binary"; m <- glm(flag ~ a + e + region, binomial, d, control = tight); r <- coef(summary(m)); p <- fitted(m); hit <- m$y
say("Coefficients", r[, 1:2], r[, 3]^2, r[, 4], exp(cbind(coef(m), confint.default(m))))
model_fit <- function(m, null, df) { gain <- null - m$deviance; cs <- 1 - exp(-gain / n)
  say("Model fit", n, null, m$deviance, gain, df, upper(gain, df), AIC(m), BIC(m), cs, cs / (1 - exp(-null / n)), gain / null) }
model_fit(m, m$null.deviance, 5)
say("Likelihood-ratio tests", drop1(m, test = "LRT")[-1, c(2, 4, 1, 5)]); say("Wald tests", Anova(m, test.statistic = "Wald")[c(2, 1, 3)])
say("Effect sizes", coef(m)[-1] * apply(x[, -1], 2, sd) * sqrt(3) / pi, log(2) / coef(m)[2:3], NA, NA, NA)
say("Correlations of the estimates", cov2cor(vcov(m)))
tenth <- cut(p, quantile(p, 0:10 / 10), include.lowest = TRUE); o <- rowsum(cbind(1 - hit, hit), tenth); e <- rowsum(cbind(1 - p, p), tenth)
say("Hosmer-Lemeshow groups", o[, 1], e[, 1], o[, 2], e[, 2])
tests <- c(sum((o - e)^2 / e), sum(resid(m, "pearson")^2), m$deviance); df <- c(8, m$df.residual, m$df.residual)
say("Goodness of fit", tests, df, upper(tests, df))
say("Classification table", confusion(hit, p > 0.5)); say("Classification, training rows", confusion(hit, p >= 0.3))
counts <- c(table(d$flag), table(d$region)); say("Case summary", counts, counts / n)
pairs <- sign(outer(p[hit == 1], p[hit == 0], "-"))
say("Concordance", mean(pairs > 0), mean(pairs < 0), mean(pairs == 0), mean(pairs), sum(pairs) / sum(pairs != 0),
    sum(pairs) / choose(n, 2), wilcox.test(p[hit == 1], p[hit == 0], exact = FALSE)$statistic / length(pairs))
start <- c(qlogis(mean(hit)), numeric(5))  # Newton's steps from the model of no inputs, as SPSS takes them
steps <- sapply(1:5, function(most) with(suppressWarnings(update(m, start = start, control = glm.control(1e-14, most))), c(deviance, coefficients)))
say("Iteration history", rbind(c(m$null.deviance, start), t(steps)))
one <- data.frame(a = 40, e = 2, region = "north"); logit <- predict(m, one)
say("Term by term", terms, NA, coef(m), NA, terms * coef(m), logit)
say("From log odds to probability", 0, logit, 1, exp(logit), plogis(c(-logit, logit)))

case <- "multinomial"; fit3 <- function(form) multinom(form, d, trace = FALSE, reltol = 1e-15, maxit = 2000, Hess = TRUE)
m <- fit3(class ~ b + e + sex); b <- c(t(coef(m))); se <- sqrt(diag(vcov(m)))
say("Coefficients", b, se, (b / se)^2, upper((b / se)^2, 1), exp(b + outer(se, qnorm(c(0.5, 0.025, 0.975)))))
model_fit(m, fit3(class ~ 1)$deviance, 6); say("Correlations of the estimates", cov2cor(vcov(m)))
without <- sapply(c(class ~ e + sex, class ~ b + sex, class ~ b + e), function(form) fit3(form)$deviance)
say("Likelihood-ratio tests", without, without - m$deviance, rep(2, 3), upper(without - m$deviance, 2))
say("Classification table", confusion(d$class, predict(m)))

# Forward selection by p values. `enter` tests one field, and `describe` gives a model's figures.
forward <- function(enter, describe) {
  inside <- c(); history <- c(NA, NA, NA, describe(inside))
  repeat {
    outside <- setdiff(fields, inside); tests <- t(sapply(outside, function(v) unlist(enter(inside, v))))
    if (min(tests[, 3]) > 0.05) break
    best <- which.min(tests[, 3]); inside <- c(inside, outside[best]); history <- rbind(history, c(tests[best, 1:3], describe(inside)))
  }
  say("Selection steps", history); say("Excluded fields", tests)
}
form <- function(inside, target = NULL) reformulate(c("1", inside), target)
columns <- function(inside) model.matrix(form(inside), d)[, -1, drop = FALSE]
criteria <- function(misfit, k) misfit + c(2 * k, 2 * k * n / (n - k - 1), log(n) * k)
tolerance <- function(inside, v, given = NULL) min(apply(columns(v), 2, function(z)
  sum(lm.fit(cbind(1, columns(c(inside, given))), z)$residuals^2) / sum(lm.fit(cbind(1, columns(given)), z)$residuals^2)))
describe_lm <- function(inside) { m <- lm(form(inside, "y"), d)
  c(summary(m)$r.squared, summary(m)$adj.r.squared, criteria(extractAIC(m, k = 0)[2], m$rank), mean(resid(m)^2)) }
case <- "forward linear"
forward(function(inside, v) {
  m <- lm(form(inside, "y"), d); z <- columns(v); single <- ncol(z) == 1
  c(add1(m, form(c(inside, v)), test = "F")[2, c(5, 1, 6)],
    if (single) c(coef(lm(form(c(inside, v), "y"), d))[m$rank + 1] * sd(z) / sd(d$y), cor(resid(m), lm.fit(model.matrix(m), z)$residuals)) else c(NA, NA),
    tolerance(inside, v))
}, describe_lm)
case <- "subsets"
say("Best subsets", t(sapply(0:8, function(size) { all <- sapply(combn(fields, size, simplify = FALSE), describe_lm); all[, which.min(all[4, ])] })))
for (case in c("forward poisson", "forward logistic")) {
  is_count <- case == "forward poisson"
  refit <- function(inside) glm(form(inside, if (is_count) "count" else "flag"), if (is_count) poisson else binomial, d, control = tight)
  forward(function(inside, v) c(anova(refit(inside), refit(c(inside, v)), test = "Rao")[2, c(5, 3, 6)], tolerance(inside, v)),
          function(inside) { m <- refit(inside); misses <- m$y - fitted(m)
            c(m$deviance, criteria(m$deviance, m$rank), mean(misses^2), if (!is_count) mean(abs(misses) > 0.5)) })
}
case <- "forward discriminant"; members <- model.matrix(~ class - 1, d)
forward(function(inside, v) {
  z <- columns(v); m <- lm(form(c(inside, "class"), "z"), c(d, list(z = z)))
  c(if (ncol(z) == 1) anova(m)["class", c(4, 1, 5)] else anova(m, test = "Wilks")["class", c(3, 4, 6)], tolerance(inside, v, "class"))
}, function(inside) {
  z <- columns(inside); lambda <- if (ncol(z)) det(crossprod(as.matrix(resid(lm(z ~ d$class))))) / det(cov(z) * (n - 1)) else 1
  p <- if (ncol(z)) predict(lda(z, d$class, prior = rep(1 / 3, 3)), z)$posterior else matrix(1 / 3, n, 3)
  c(lambda, criteria(n * log(lambda), 2 * (1 + ncol(z))), mean((p - members)^2), mean(max.col(p, "first") != as.integer(d$class)))
})

case <- "discriminant"; v <- c("a", "b", "d", "e"); x <- as.matrix(d[v]); m <- lda(x, d$class); p <- predict(m, x)$posterior
z <- predict(m, x)$x; flip <- diag(sign(colMeans(z[d$class == "top", ]))); z <- z %*% flip; a <- m$scaling %*% flip
say("Prior probabilities", m$prior, m$counts); say("Classification table", confusion(d$class, max.col(p, "first")))
say("Classification, training rows", confusion(d$class == names(which.min(m$counts)), p[, which.min(m$counts)] >= 0.3))
say("Leave-one-out classification", confusion(d$class, max.col(lda(x, d$class, CV = TRUE)$posterior, "first")))
within <- resid(lm(x ~ d$class)); S <- crossprod(within) / (n - 3); roots <- summary(manova(x ~ d$class))$Eigenvalues[1:2]
canonical <- cancor(x, members[, -1])$cor; say("Eigenvalues", roots, prop.table(m$svd^2), cumsum(prop.table(m$svd^2)), canonical)
lambda <- rev(cumprod(rev(1 - canonical^2))); bartlett <- -(n - 1 - (4 + 3) / 2) * log(lambda)
say("Wilks' lambda", lambda, bartlett, 8, 3, upper(bartlett, c(8, 3)))
say("Unstandardised coefficients", rbind(-colMeans(x) %*% a, a)); say("Standardised coefficients", a * sqrt(diag(S)))
sorted <- function(loadings) loadings[order(max.col(abs(loadings), "first"), -apply(abs(loadings), 1, max)), ]
say("Structure matrix", sorted(cor(within, resid(lm(z ~ d$class))))); centroids <- rowsum(z, d$class) / m$counts; say("Group centroids", centroids)
slopes <- solve(S, t(m$means)); fisher <- rbind(log(m$prior) - colSums(slopes * t(m$means)) / 2, slopes)
say("Fisher's classification functions", fisher); groups <- split(d[v], d$class)
say("Group statistics", t(m$means), colMeans(x), sapply(groups, sapply, sd), apply(x, 2, sd), rep(c(m$counts, n), each = 4))
say("Tests of equal means", t(sapply(v, function(j) with(anova(lm(x[, j] ~ d$class)), c(`Sum Sq`[2] / sum(`Sum Sq`), `F value`[1], Df, `Pr(>F)`[1])))))
say("Within-groups correlations", cor(within)); logs <- c(sapply(groups, function(rows) log(det(cov(rows)))), log(det(S)))
say("Log determinants", logs)
df <- m$counts - 1; box <- sum(df) * logs[4] - sum(df * logs[1:3])  # Box (1949), for 4 fields and 3 groups
c1 <- (sum(1 / df) - 1 / sum(df)) * 43 / 60; c2 <- (sum(1 / df^2) - 1 / sum(df)^2) * 18 / 12; df2 <- 22 / (c2 - c1^2)
f <- box * (1 - c1 - 20 / df2) / 20; say("Box's M", box, f, 20, df2, pf(f, 20, df2, lower.tail = FALSE))
shown <- 1:100; distance <- rowSums((z - centroids[max.col(p, "first"), ])^2)[shown]; ranked <- apply(p[shown, ], 1, sort, decreasing = TRUE)
say("Casewise results", ranked[1, ], distance, upper(distance, 2), ranked[2, ], z[shown, ])
one <- c(40, mean(d$b), mean(d$d), 2); found <- predict(m, one); terms <- c(1, one)
say("From distance to probability", m$prior, rowSums(sweep(centroids, 2, found$x %*% flip)^2), found$posterior)
say("Term by term", terms, NA, apply(fisher, 2, function(b) c(b, NA, b * terms, sum(b * terms))))

x <- as.matrix(d[fields[1:6]]); R <- cor(x); pointed <- function(loadings) unclass(loadings) %*% diag(sign(colSums(loadings)))
shares <- function(sums, total = 6) { sums <- c(sums, rep(NA, 6 - length(sums))); c(sums, sums / total, cumsum(sums) / total) }
largest_first <- function(loadings, by = loadings) loadings[, order(-colSums(by^2))]
case <- "components"; m <- prcomp(x, scale. = TRUE); loadings <- pointed(m$rotation[, 1:2] %*% diag(m$sdev[1:2]))
turned <- pointed(largest_first(loadings(varimax(loadings, eps = 1e-14)))); weights <- solve(R, turned)
say("Total variance explained", shares(m$sdev^2), shares(colSums(turned^2))); say("Communalities", rep(1, 6), rowSums(loadings^2))
say("Unrotated loadings", loadings); say("Rotated loadings", turned); say("Sorted loadings", sorted(turned) * ifelse(abs(sorted(turned)) < 0.3, NA, 1))
say("KMO and Bartlett's test", KMO(R)$MSA, cortest.bartlett(R, n)[c("chisq", "df", "p.value")]); say("Sampling adequacy", KMO(R)$MSAi)
say("Correlations", R); say("Descriptive statistics", m$center, m$scale); say("Score coefficients", weights)
say("Score equations", rbind(-(m$center / m$scale) %*% weights, weights / m$scale))
case <- "oblimin"; lengths <- sqrt(rowSums(loadings^2))
m <- GPFoblq(turned / lengths, method = "oblimin", eps = 1e-8, maxit = 1e4); pattern <- unclass(m$loadings) * lengths; structure <- pattern %*% m$Phi
say("Pattern matrix", largest_first(pattern, structure)); say("Structure matrix", largest_first(structure)); say("Correlations of the axes", m$Phi)
case <- "covariances"; m <- prcomp(x); raw <- pointed(m$rotation[, 1:2] %*% diag(m$sdev[1:2]))
say("Total variance explained", shares(m$sdev^2, sum(m$sdev^2))); say("Raw loadings", raw); say("Unrotated loadings", raw / apply(x, 2, sd))
case <- "factors"; m <- factanal(x, 2, rotation = "none", control = list(opt = list(factr = 1)))
say("Total variance explained", shares(eigen(R)$values), shares(colSums(loadings(m)^2))); say("Unrotated loadings", loadings(m))
say("Communalities", smc(R), 1 - m$uniquenesses); say("Are there enough factors?", m$STATISTIC, m$dof, m$PVAL)
