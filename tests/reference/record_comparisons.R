# Records what emmeans, car, clubSandwich, glm and MASS give, each under the Python call that should
# match it. The data are R's and MASS's own (GPL-2 or GPL-3), and are written to datasets/.
# From tests/reference: Rscript record_comparisons.R comparisons.json
suppressPackageStartupMessages({ library(MASS); library(car); library(emmeans); library(clubSandwich) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
emm_options(msg.interaction = FALSE)
tight <- glm.control(epsilon = 1e-14, maxit = 200)
cases <- list()

use <- function(name) {
  path <- file.path("datasets", paste0(name, ".csv"))
  if (!file.exists(path)) write.csv(get(name), path, row.names = FALSE, quote = FALSE, na = "")
  data_name <<- name
  d <<- read.csv(path, stringsAsFactors = TRUE)
}
record <- function(python, model, ...) {
  fit <<- model
  tables <- suppressMessages(list(...))
  cases[[length(cases) + 1]] <<- list(data = data_name, fit = python, tables = tables)
}

# Each of these gives a table in lmbook's columns.
emm <- function(x, ...) {
  s <- as.data.frame(summary(x, infer = TRUE, ...))
  pick <- function(...) s[[intersect(c(...), names(s))[1]]]
  list(estimate = s[[which(names(s) == "SE") - 1]], std_error = s$SE, statistic = pick("t.ratio", "z.ratio"),
       p_value = s$p.value, lower = pick("lower.CL", "asymp.LCL"), upper = pick("upper.CL", "asymp.UCL"))
}
means <- function(...) emmeans(fit, ..., data = d)
t_means <- function(...) means(..., df = df.residual(fit))
trend <- function(...) emm(emtrends(fit, ..., delta.var = 1e-7, data = d))
dunnett <- function(x, ref, ...) { set.seed(1); emm(contrast(x, "trt.vs.ctrl", ref = ref), adjust = "mvt", ...) }
by_name <- function(s) setNames(as.data.frame(s$coefficients), c("estimate", "std_error", "statistic", "p_value"))
coefs <- function(...) { s <- by_name(summary(fit, ...)); as.list(s[order(s$estimate), ]) }
summed <- function() {
  old <- options(contrasts = c("contr.sum", "contr.poly")); on.exit(options(old)); update(fit)
}

sandwich <- function(model, by) {
  if (is.null(by)) vcovCR(model, seq_len(nobs(model)), "CR3") else vcovCR(model, d[[by]], "CR2")
}
careful <- function(L, by = NULL, tukey = 2) {
  V <- sandwich(fit, by)
  s <- list(Est = c(L %*% coef(fit)), SE = unname(sqrt(diag(L %*% as.matrix(V) %*% t(L)))))
  # For one combination HTZ is Satterthwaite's test. linear_contrast fails on a weighted fit.
  s$df <- unname(apply(L, 1, function(row) Wald_test(fit, t(row), V, test = "HTZ")$df_denom))
  t <- s$Est / s$SE
  out <- list(estimate = s$Est, std_error = s$SE, df = s$df, statistic = t)
  margin <- qt(0.975, s$df) * s$SE
  if (tukey > 2) c(out, list(p_value = ptukey(sqrt(2) * abs(t), tukey, s$df, lower.tail = FALSE)))
  else c(out, list(p_value = 2 * pt(-abs(t), s$df), lower = s$Est - margin, upper = s$Est + margin))
}
careful_coefs <- function(by = NULL) careful(diag(length(coef(fit)))[order(coef(fit)), ], by)
careful_terms <- function(type, by = NULL) {
  model <- if (type == 3) summed() else fit
  V <- sandwich(model, by)
  assign <- attr(model.matrix(model), "assign")
  factors <- attr(terms(model), "factors") > 0
  rows <- function(k) diag(length(assign))[assign %in% k, , drop = FALSE]
  tests <- do.call(rbind, lapply(seq_len(ncol(factors)), function(k) {
    above <- setdiff(which(colSums(factors[factors[, k], , drop = FALSE]) == sum(factors[, k])), k)
    L <- if (type == 3 || !length(above)) rows(k) else t(car:::ConjComp(t(rows(above)), t(rows(c(above, k))), as.matrix(V)))
    Wald_test(model, L, V, test = "HTZ")
  }))
  f <- Anova(model, type = type, vcov. = as.matrix(V))[colnames(factors), "F"]
  list(df = tests$df_num, df_denominator = tests$df_denom, statistic = f, p_value = tests$p_val)
}

estimated <- function() !family(fit)$family %in% c("binomial", "poisson")
deviance_tests <- function(type) {
  a <- Anova(if (type == 3) summed() else fit, type = type, test.statistic = if (estimated()) "F" else "LR")
  a <- a[rownames(a) != "Residuals", ]
  list(df = a$Df, statistic = a[[if (estimated()) 3 else 1]], p_value = a[[ncol(a)]])
}
whole <- function(likelihood = fit) {
  out <- list(df_residual = df.residual(fit), deviance = deviance(fit), null_deviance = fit$null.deviance,
              dispersion = sum(residuals(fit, "pearson")^2) / df.residual(fit))
  if (is.na(AIC(fit))) out else c(out, list(log_likelihood = c(logLik(likelihood)), aic = AIC(likelihood)))
}
first_rows <- function() lapply(list(
  fitted = fitted(fit), residual = residuals(fit, "response"), pearson = residuals(fit, "pearson"),
  leverage = hatvalues(fit), cooks_distance = cooks.distance(fit)), function(x) unname(x[1:4]))
predicted <- function() {
  p <- predict(fit, d[1:4, ], se.fit = TRUE)
  margin <- qt(0.975, if (estimated()) df.residual(fit) else Inf) * p$se.fit
  ends <- unname(family(fit)$linkinv(cbind(p$fit, p$fit - margin, p$fit + margin)))
  list(fitted = ends[, 1], lower = pmin(ends[, 2], ends[, 3]), upper = pmax(ends[, 2], ends[, 3]))
}
against <- function(smaller) {
  a <- anova(update(fit, smaller), fit, test = if (estimated()) "F" else "Chisq")
  list(statistic = if (estimated()) a$F else a$Deviance, p_value = a[[ncol(a)]])
}
record_glm <- function(python, model, ..., likelihood = model) record(python, model,
  "tidy(fit).sort_values('estimate')" = coefs(), "glance(fit)" = whole(likelihood),
  "anova(fit)" = deviance_tests(2), "anova(fit, type=3)" = deviance_tests(3),
  "augment(fit).head(4)" = first_rows(), "predict(fit, d.head(4), interval='confidence')" = predicted(), ...)

# ---- Least squares
use("chickwts")
record("lm('weight ~ feed', d)", lm(weight ~ feed, d),
  "pairwise(fit, 'feed', adjust='fdr')" = emm(pairs(means("feed")), adjust = "fdr"),
  "pairwise(fit, 'feed', adjust='bonferroni', level=0.9)" = emm(pairs(means("feed")), adjust = "bonferroni", level = 0.9),
  "pairwise(fit, 'feed', control='soybean')" = dunnett(means("feed"), "soybean"),
  "contrast(fit, 'feed', {'animal': {'casein': 1/2, 'meatmeal': 1/2, 'linseed': -1}, 'b': {'soybean': 1, 'sunflower': -1}}, adjust='holm')" =
    emm(contrast(means("feed"), list(c(.5, 0, -1, .5, 0, 0), c(0, 0, 0, 0, 1, -1))), adjust = "holm"))
record("lm('weight ~ feed', d, robust=True)", lm(weight ~ feed, d),
  "tidy(fit).sort_values('estimate')" = careful_coefs(), "anova(fit)" = careful_terms(2),
  "marginal_means(fit, 'feed')" = careful(means("feed")@linfct),
  "pairwise(fit, 'feed')" = careful(pairs(means("feed"))@linfct, tukey = 6))
use("warpbreaks")
record("lm('log(breaks) ~ wool * tension', d)", lm(log(breaks) ~ wool * tension, d),
  "marginal_means(fit, 'tension', 'wool', scale='response')" = emm(means("tension", "wool"), type = "response"),
  "pairwise(fit, 'tension', scale='response', adjust='holm')" = emm(pairs(means("tension")), type = "response", adjust = "holm"),
  "pairwise(fit, 'tension', 'wool', control='L', scale='response')" = dunnett(means("tension", "wool"), "L", type = "response"),
  "contrast(fit, ['wool', 'tension'], {'i': {('A', 'H'): 1, ('A', 'L'): -1, ('B', 'H'): -1, ('B', 'L'): 1}}, scale='response')" =
    emm(contrast(means(c("tension", "wool")), list(c(1, -1, 0, -1, 1, 0))), type = "response"))
record("lm('sqrt(breaks) ~ wool + tension', d)", lm(sqrt(breaks) ~ wool + tension, d),
  "marginal_means(fit, 'tension', scale='response')" = emm(means("tension"), type = "response"),
  "pairwise(fit, 'wool', scale='response')" = emm(pairs(means("wool"))),
  "marginal_means(fit, 'wool', at={'tension': ['L', 'M']})" = emm(means("wool", at = list(tension = c("L", "M")))))
record("lm('breaks ~ wool * tension', d, robust=True)", lm(breaks ~ wool * tension, d),
  "anova(fit)" = careful_terms(2), "anova(fit, type=3)" = careful_terms(3),
  "pairwise(fit, 'tension', 'wool')" = careful(pairs(means("tension", "wool"))@linfct, tukey = 3))
use("InsectSprays")
record("lm('log(count + 1) ~ spray', d)", lm(log(count + 1) ~ spray, d),
  "marginal_means(fit, 'spray', scale='response')" = emm(means("spray"), type = "response"))
record("lm('sqrt(count + 3 / 8) ~ spray', d)", lm(sqrt(count + 0.375) ~ spray, d),
  "marginal_means(fit, 'spray', scale='response')" = emm(means("spray"), type = "response"))
use("mtcars")
record("lm('mpg ~ wt + np.maximum(wt - 3, 0)', d)", lm(mpg ~ wt + pmax(wt - 3, 0), d),
  "slopes(fit, 'wt', 'wt', {'wt': [2, 3, 4]})" = trend("wt", "wt", at = list(wt = c(2, 3, 4))))
record("lm('mpg ~ wt * hp', d)", lm(mpg ~ wt * hp, d),
  "slopes(fit, 'wt', 'hp', {'hp': [90, 150, 220]})" = trend("hp", "wt", at = list(hp = c(90, 150, 220))),
  "marginal_means(fit, 'wt', at={'wt': [2, 3.5], 'hp': 100})" = emm(means("wt", at = list(wt = c(2, 3.5), hp = 100))))
record("lm('log10(mpg) ~ C(cyl) * wt + am', d)", lm(log10(mpg) ~ factor(cyl) * wt + am, d),
  "pairwise(fit, 'cyl', 'wt', at={'wt': [2.5, 3.5]}, scale='response', adjust='none')" =
    emm(pairs(means("cyl", "wt", at = list(wt = c(2.5, 3.5)))), type = "response", adjust = "none"),
  "slopes(fit, 'wt', 'cyl')" = trend("cyl", "wt"))
record("lm('mpg ~ poly(disp, 3) + log(hp) * am', d)", lm(mpg ~ poly(disp, 3) + log(hp) * am, d),
  "slopes(fit, 'disp', 'disp', {'disp': [71.1, 200, 472]})" = trend("disp", "disp", at = list(disp = c(71.1, 200, 472))),
  "slopes(fit, 'hp', 'am', {'hp': [80, 160]})" = trend("am", "hp", at = list(hp = c(80, 160))))
record("lm('mpg ~ wt * C(am) + hp', d, robust=True)", lm(mpg ~ wt * factor(am) + hp, d),
  "tidy(fit).sort_values('estimate')" = careful_coefs(), "anova(fit)" = careful_terms(2), "anova(fit, type=3)" = careful_terms(3),
  "slopes(fit, 'wt', 'am')" = careful(emtrends(fit, "am", "wt", data = d)@linfct),
  "predict(fit, d, interval='confidence')" = setNames(careful(model.matrix(fit))[c(1, 6, 7)], c("fitted", "lower", "upper")))
record("lm('mpg ~ wt + C(cyl)', d, weights='qsec', robust=True)", lm(mpg ~ wt + factor(cyl), d, weights = qsec),
  "tidy(fit).sort_values('estimate')" = careful_coefs(), "anova(fit)" = careful_terms(2))
record("lm('mpg ~ wt + hp', d, weights='disp', cluster='carb')", lm(mpg ~ wt + hp, d, weights = disp),
  "tidy(fit).sort_values('estimate')" = careful_coefs("carb"))
record("lm('log(mpg) ~ C(cyl) + offset(-log(wt))', d)", lm(log(mpg) ~ factor(cyl) + offset(-log(wt)), d),
  "marginal_means(fit, 'cyl', scale='response')" = emm(means("cyl", offset = 0), type = "response"),
  "marginal_means(fit, 'cyl', at={'wt': 3})" = emm(means("cyl", offset = -log(3))),
  "predict(fit, d, interval='prediction')" = setNames(as.list(data.frame(predict(fit, d, interval = "prediction"))), c("fitted", "lower", "upper")),
  "anova(fit, type=1)" = setNames(as.list(anova(fit)[c(1, 2, 4, 5)]), c("df", "sum_sq", "statistic", "p_value")))
use("ChickWeight")
record("lm('weight ~ Time * C(Diet)', d, cluster='Chick')", lm(weight ~ Time * factor(Diet), d),
  "tidy(fit).sort_values('estimate')" = careful_coefs("Chick"), "anova(fit)" = careful_terms(2, "Chick"),
  "anova(fit, type=3)" = careful_terms(3, "Chick"),
  "pairwise(fit, 'Diet', at={'Time': 21})" = careful(pairs(means("Diet", at = list(Time = 21)))@linfct, "Chick", 4))
record("lm('log(weight) ~ Time + C(Diet)', d, weights='weight', cluster='Chick')", lm(log(weight) ~ Time + factor(Diet), d, weights = weight),
  "tidy(fit).sort_values('estimate')" = careful_coefs("Chick"), "anova(fit)" = careful_terms(2, "Chick"))
record("lm('weight ~ Time + C(Chick)', d, cluster='Chick')", lm(weight ~ Time + factor(Chick), d),
  "slopes(fit, 'Time')" = careful(t(names(coef(fit)) == "Time") * 1, "Chick"))
use("CO2")
record("lm('uptake ~ Type * Treatment + log(conc)', d, cluster='Plant')", lm(uptake ~ Type * Treatment + log(conc), d),
  "anova(fit)" = careful_terms(2, "Plant"),
  "marginal_means(fit, 'Treatment', 'Type')" = careful(means("Treatment", "Type")@linfct, "Plant"),
  "contrast(fit, 'Treatment', {'cold': {'chilled': 1, 'nonchilled': -1}}, 'Type')" = careful(pairs(means("Treatment", "Type"))@linfct, "Plant"))
record("lm('uptake ~ Type * Treatment * log2(conc)', d)", lm(uptake ~ Type * Treatment * log2(conc), d),
  "slopes(fit, 'conc', ['Type', 'Treatment'], {'conc': 200})" = trend(c("Treatment", "Type"), "conc", at = list(conc = 200)),
  "pairwise(fit, 'Type', at={'conc': [100, 1000]})" = emm(pairs(means("Type", at = list(conc = c(100, 1000))))))
use("ToothGrowth")
record("lm('len ~ supp * C(dose)', d)", lm(len ~ supp * factor(dose), d),
  "contrast(fit, 'dose', {'linear': {0.5: -1, 2: 1}, 'bend': {0.5: 1, 1: -2, 2: 1}}, 'supp')" = emm(contrast(means("dose", "supp"), "poly")),
  "pairwise(fit, 'dose', control=0.5)" = dunnett(means("dose"), 1))
record("lm('len ~ supp * dose', d, robust=True)", lm(len ~ supp * dose, d),
  "pairwise(fit, 'supp', 'dose', at={'dose': [0.5, 2]})" = careful(pairs(means("supp", "dose", at = list(dose = c(0.5, 2))))@linfct),
  "compare(lm('len ~ dose', d, robust=True), fit).tail(1)" =
    list(p_value = Wald_test(fit, constrain_zero(c(2, 4)), sandwich(fit, NULL), test = "HTZ")$p_val))
use("whiteside")
record("lm('Gas ~ Insul * (Temp + I(Temp**2))', d)", lm(Gas ~ Insul * (Temp + I(Temp^2)), d),
  "slopes(fit, 'Temp', ['Insul', 'Temp'], {'Temp': [0, 6]})" = trend(c("Temp", "Insul"), "Temp", at = list(Temp = c(0, 6))),
  "pairwise(fit, 'Insul', 'Temp', at={'Temp': [0, 6]})" = emm(pairs(means("Insul", "Temp", at = list(Temp = c(0, 6))))))
use("genotype")
record("lm('Wt ~ Litter * Mother', d, robust=True)", lm(Wt ~ Litter * Mother, d),
  "anova(fit, type=3).head(2)" = lapply(careful_terms(3), head, 2),
  "pairwise(fit, 'Mother')" = careful(pairs(means("Mother"))@linfct, tukey = 4))
record("lm('Wt ~ Litter + Mother', d)", lm(Wt ~ Litter + Mother, d),
  "pairwise(fit, 'Mother', control='J')" = dunnett(means("Mother"), "J"),
  "pairwise(fit, 'Mother', adjust='mvt')" = { set.seed(1); emm(pairs(means("Mother")), adjust = "mvt") })
use("npk")
record("lm('yield ~ C(N) * C(P) + C(K)', d, cluster='block')", lm(yield ~ factor(N) * factor(P) + factor(K), d),
  "tidy(fit).sort_values('estimate')" = careful_coefs("block"), "anova(fit, type=3)" = careful_terms(3, "block"))
use("birthwt")
record("lm('np.log2(bwt) ~ C(race) * smoke + lwt', d, weights='age')", lm(log2(bwt) ~ factor(race) * smoke + lwt, d, weights = age),
  "pairwise(fit, 'smoke', 'race', at={'lwt': 120}, scale='response')" = emm(pairs(means("smoke", "race", at = list(lwt = 120))), type = "response"),
  "pairwise(fit, 'race', control=1)" = dunnett(means("race"), 1))

# ---- Generalised linear models
record_glm("glm('low ~ C(race) * smoke + lwt', d, 'binomial')", glm(low ~ factor(race) * smoke + lwt, binomial, d, control = tight),
  "marginal_means(fit, 'race', 'smoke')" = emm(means("race", "smoke"), type = "response"),
  "pairwise(fit, 'race', adjust='holm')" = emm(pairs(means("race")), type = "response", adjust = "holm"),
  "pairwise(fit, 'smoke', scale='link')" = emm(pairs(means("smoke"))), "slopes(fit, 'lwt')" = trend(~1, "lwt"),
  "compare(glm('low ~ lwt', d, 'binomial'), fit)" = against(. ~ lwt))
record_glm("glm('low ~ age + ht', d, 'binomial', link='cloglog')", glm(low ~ age + ht, binomial("cloglog"), d, control = tight),
  "marginal_means(fit, 'ht')" = emm(means("ht"), type = "response"))
use("menarche")
record_glm("glm('cbind(Menarche, Total - Menarche) ~ Age', d, 'binomial', link='probit')",
  glm(cbind(Menarche, Total - Menarche) ~ Age, binomial("probit"), d, control = tight),
  "pairwise(fit, 'Age', at={'Age': [12, 14]})" = emm(pairs(means("Age", at = list(Age = c(12, 14))))))
record_glm("glm('I(Menarche / Total) ~ log(Age)', d, 'binomial', weights='Total')",
  glm(Menarche / Total ~ log(Age), binomial, d, weights = Total, control = tight))
use("snails")
record_glm("glm('cbind(Deaths, N - Deaths) ~ Species * Exposure + C(Temp)', d, 'quasibinomial')",
  glm(cbind(Deaths, N - Deaths) ~ Species * Exposure + factor(Temp), quasibinomial, d, control = tight),
  "pairwise(fit, 'Temp', adjust='fdr')" = emm(pairs(t_means("Temp")), type = "response", adjust = "fdr"))
use("cats")
record_glm("glm('Sex ~ Bwt + Hwt', d, 'binomial')", glm(Sex ~ Bwt + Hwt, binomial, d, control = tight))
record_glm("glm('Hwt ~ Sex * Bwt', d, 'gamma', link='identity')", glm(Hwt ~ Sex * Bwt, Gamma("identity"), d, control = tight))
record_glm("glm('Hwt ~ Sex + log(Bwt)', d, 'gamma', link='log', weights='Bwt')",
  glm(Hwt ~ Sex + log(Bwt), Gamma("log"), d, weights = Bwt, control = tight),
  "pairwise(fit, 'Sex')" = emm(pairs(t_means("Sex")), type = "response"))
use("warpbreaks")
record_glm("glm('breaks ~ wool * tension', d, 'poisson')", glm(breaks ~ wool * tension, poisson, d, control = tight),
  "anova(fit, type=1)" = setNames(as.list(anova(fit, test = "Chisq")[-1, c(1, 2, 5)]), c("df", "statistic", "p_value")),
  "pairwise(fit, 'tension', control='L')" = dunnett(means("tension"), "L", type = "response"))
record_glm("glm('breaks ~ wool * tension', d, 'quasipoisson')", glm(breaks ~ wool * tension, quasipoisson, d, control = tight),
  "marginal_means(fit, 'tension', 'wool')" = emm(t_means("tension", "wool"), type = "response"),
  "compare(glm('breaks ~ wool', d, 'quasipoisson'), fit)" = against(. ~ wool))
record_glm("glm('breaks ~ wool + tension', d, 'poisson', link='sqrt')", glm(breaks ~ wool + tension, poisson("sqrt"), d, control = tight))
record_glm("glm('breaks ~ wool + tension', d, 'gamma')", glm(breaks ~ wool + tension, Gamma, d, control = tight),
  "marginal_means(fit, 'tension')" = emm(t_means("tension"), type = "response")[1:4])
use("Insurance")
record_glm("glm('Claims ~ C(District) + Group + Age + offset(log(Holders))', d, 'poisson')",
  glm(Claims ~ factor(District) + Group + Age + offset(log(Holders)), poisson, d, control = tight),
  "marginal_means(fit, 'Age')" = emm(means("Age", offset = 0), type = "response"),
  "marginal_means(fit, 'District', at={'Holders': 100})" = emm(means("District", offset = log(100)), type = "response"))
use("InsectSprays")
record_glm("glm('count ~ spray', d, 'poisson', link='identity')", glm(count ~ spray, poisson("identity"), d, control = tight))
use("quine")
free <- glm.nb(Days ~ Eth * Age + Sex, d, control = glm.control(1e-12, 200))
record_glm("glm('Days ~ Eth * Age + Sex', d, 'negative_binomial')", glm(Days ~ Eth * Age + Sex, negative.binomial(free$theta), d, control = tight),
  likelihood = free, "glance(fit)[['theta']]" = list(theta = free$theta),
  "pairwise(fit, 'Eth', 'Age')" = emm(pairs(t_means("Eth", "Age")), type = "response"),
  "compare(glm('Days ~ Eth', d, 'negative_binomial'), fit)" = against(. ~ Eth))
use("ChickWeight")
free <- glm.nb(weight ~ factor(Diet) + offset(log(Time + 3)), d, control = glm.control(1e-12, 200))
record_glm("glm('weight ~ C(Diet) + offset(log(Time + 3))', d, 'negative_binomial')",
  glm(weight ~ factor(Diet) + offset(log(Time + 3)), negative.binomial(free$theta), d, control = tight), likelihood = free)

json <- jsonlite::toJSON(cases, auto_unbox = TRUE, digits = I(11), na = "null")
writeLines(gsub('{"data"', '\n{"data"', json, fixed = TRUE), commandArgs(TRUE)[1])
