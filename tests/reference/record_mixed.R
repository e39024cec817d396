# Simulates the data in tests/reference/mixed, and records what lme4, lmerTest, car and emmeans
# make of them and of some real data, so that the tests need no R.
# From the top folder: Rscript tests/reference/record_mixed.R tests/reference/mixed.json
suppressPackageStartupMessages({ library(car); library(emmeans); library(lmerTest) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
emm_options(msg.interaction = FALSE, lmer.df = "satterthwaite", lmerTest.limit = Inf)

# lme4's default settings stop short of the optimum.
tight <- list(rhoend = 1e-9, maxfun = 1e5)
fit_it <- function(formula, rows, family = NULL, reml = TRUE) {
  formula <- as.formula(formula)
  suppressMessages(if (is.null(family)) {
    control <- lmerControl("bobyqa", optCtrl = tight, check.scaleX = "ignore")
    do.call(lmer, list(formula, rows, REML = reml, control = control))
  } else {
    control <- glmerControl("bobyqa", optCtrl = tight, tolPwrss = 1e-13)
    do.call(glmer, list(formula, rows, family, control = control))
  })
}
read <- function(data) read.csv(paste0(data, ".csv"), na.strings = "", stringsAsFactors = TRUE)
numbers <- function(table) unname(as.matrix(as.data.frame(table)))

analysis <- function(data, formula, family = NULL, reml = TRUE, factor = NULL, by = NULL, trend = NULL) {
  rows <- read(data)
  used <- droplevels(rows[complete.cases(rows[all.vars(as.formula(formula))]), ])
  fit <- fit_it(formula, used, family, reml)
  some <- round(seq(1, nrow(used), length.out = 5))
  spreads <- as.data.frame(VarCorr(fit))
  term_tests <- function(type) {
    if (is.null(family)) {
      table <- anova(fit, type = type)[3:6]
    } else {
      old <- options(contrasts = c("contr.sum", "contr.poly"))
      on.exit(options(old))
      table <- Anova(if (type == 3) fit_it(formula, used, family) else fit, type = type)
      table <- table[rownames(table) != "(Intercept)", c(2, 1, 3)]
    }
    list(type = type, term = I(rownames(table)), values = numbers(table))
  }
  out <- list(
    data = data, formula = formula, family = family, reml = reml, factor = factor, by = by, trend = trend,
    n = nobs(fit), singular = isSingular(fit), criteria = c(logLik(fit), AIC(fit), BIC(fit)),
    term = I(names(fixef(fit))), coefficients = numbers(coef(summary(fit))),
    sd = I(spreads$sdcor[is.na(spreads$var2)]), correlation = I(spreads$sdcor[!is.na(spreads$var2)]),
    effect_sizes = I(unname(unlist(lapply(ranef(fit), function(group) sqrt(colSums(group^2)))))),
    some = some - 1, fitted = unname(fitted(fit)[some]),
    population = unname(predict(fit, used[some, ], re.form = NA, type = "response")),
    anova = if (length(fixef(fit)) > 1) lapply(if (is.null(family)) 1:3 else 2:3, term_tests)
  )
  if (is.null(family)) out$leverage <- unname(hatvalues(fit)[some])
  table <- function(x) numbers(summary(x, infer = c(FALSE, TRUE))[-seq_along(x@levels)])
  if (!is.null(factor)) {
    means <- suppressMessages(emmeans(fit, factor, by = by, data = used, offset = 0))
    out$means <- table(means)
    out$pairs <- table(pairs(means))
  }
  its_terms <- if (!is.null(factor)) grep(factor, labels(terms(fit)))
  if (length(its_terms) > 1 && is.null(family)) {
    columns <- attr(model.matrix(fit), "assign") %in% its_terms
    out$joint <- numbers(contest(fit, diag(length(columns))[columns, ])[3:6])
  }
  if (!is.null(trend)) out$slopes <- table(suppressMessages(emtrends(fit, factor, var = trend, data = used)))
  out
}

nested <- function(data, formulas, family = NULL) {
  fits <- lapply(formulas, fit_it, rows = read(data), family = family, reml = FALSE)
  table <- anova(fits[[1]], fits[[2]], fits[[3]])
  list(data = data, formulas = formulas, family = family,
       values = numbers(table[c("npar", "logLik", "AIC", "Chisq", "Pr(>Chisq)")]))
}

# The best REML criterion from three optimisers, with x as it is and standardised.
best_criterion <- function(rows) {
  standardised <- transform(rows, z = as.numeric(scale(x)))
  criterion <- function(formula, optimizer) {
    control <- lmerControl(optimizer, calc.derivs = FALSE)
    REMLcrit(suppressWarnings(suppressMessages(lme4::lmer(formula, standardised, control = control))))
  }
  min(outer(c(y ~ x + (x | g), y ~ x + (z | g)), c("bobyqa", "Nelder_Mead", "nloptwrap"), Vectorize(criterion)))
}

# rugged.csv holds simulated sets that were picked for having a second minimum.
lowest_minimum <- function(set, formula, reml) {
  set.seed(set)
  rows <- split(read("tests/reference/mixed/rugged"), ~set)[[set]]
  parts <- lFormula(as.formula(formula), rows, REML = reml)
  criterion <- do.call(mkLmerDevfun, parts)
  lower <- parts$reTrms$lower
  ends <- replicate(60, {
    start <- exp(runif(length(lower), -2, 3)) * ifelse(lower == 0, 1, rnorm(length(lower)))
    minqa::bobyqa(start, criterion, lower, control = c(tight, rhobeg = 0.1))$fval
  })
  list(set = set, formula = formula, reml = reml, criterion = min(ends))
}

simulate_data <- function(folder) {
  set.seed(1)
  keep <- function(name, rows) write.csv(rows, file.path(folder, paste0(name, ".csv")), row.names = FALSE, na = "", quote = FALSE)
  effect <- function(group, sd) rnorm(nlevels(factor(group)), sd = sd)[factor(group)]
  thin <- function(rows, count) rows[sort(sample(nrow(rows), count)), ]

  field <- expand.grid(feed = c("n0", "n1", "n2", "n3"), variety = c("a", "b", "c"), block = paste0("b", 1:6))
  field$rain <- round(rnorm(72, 30, 5), 1)
  field$crop <- with(field, round(50 + 2 * as.integer(feed) + as.integer(variety) + rain / 5 +
    effect(block, 4) + effect(block:variety, 3) + effect(block:feed, 1.5) + rnorm(72, sd = 2), 1))
  field$patchy <- replace(field$crop, sample(72, 13), NA)
  keep("field", field)

  trees <- thin(expand.grid(leaf = 1:3, tree = paste0("t", 1:3), plot = paste0("p", 1:3), site = paste0("s", 1:7)), 130)
  trees$light <- round(runif(130, 0, 4), 2)
  trees$year <- sample(paste0("y", 1:6), 130, TRUE)
  trees$area <- with(trees, round(20 + light + effect(site, 3) + effect(site, 1) * light + effect(site:plot, 2) +
    effect(site:plot:tree, 1.5) + effect(year, 1) + rnorm(130), 2))
  trees$hours <- sample(1:4, 130, TRUE)
  trees$mites <- with(trees, rpois(130, hours * exp(0.2 * light + effect(site, 0.6) + effect(site:plot, 0.4) + effect(year, 0.4))))
  trees$aphids <- with(trees, rpois(130, exp(2 + effect(site, 0.6) + rnorm(130, sd = 0.7))))
  keep("trees", trees)

  words <- thin(expand.grid(item = paste0("w", 1:12), subject = paste0("s", 1:16), prime = c("no", "yes")), 340)
  primed <- words$prime == "yes"
  words$age <- ifelse(as.integer(words$subject) %% 3 == 0, "old", ifelse(as.integer(words$subject) %% 2 == 0, "mid", "young"))
  words$trial <- round(runif(340, -1, 1), 2)
  words$time <- with(words, round(600 - 20 * primed + 10 * trial + effect(subject, 50) + effect(item, 30) +
    primed * (effect(subject, 35) + effect(item, 30)) + trial * effect(subject, 25) + rnorm(340, sd = 35)))
  words$correct <- with(words, ifelse(runif(340) < plogis(0.6 * primed + effect(subject, 1) + effect(item, 0.8) +
    trial * effect(subject, 1.5)), "yes", "no"))
  keep("words", words)

  herds <- thin(expand.grid(season = c("autumn", "spring", "summer"), dose = 0:1, herd = paste0("h", 1:14)), 70)
  herds$size <- sample(8:40, 70, TRUE)
  herds$ill <- with(herds, rbinom(70, size, plogis(-1 + 0.3 * as.integer(season) - dose + effect(herd, 0.8) + dose * effect(herd, 0.8))))
  herds$well <- herds$size - herds$ill
  herds$flat <- with(herds, round(size / 3 + (-1)^(1:70)))
  keep("herds", herds)

  hard <- do.call(rbind, lapply(1:100, function(set) {
    groups <- sample(4:10, 1)
    g <- rep(seq_len(groups), sample(3:6, groups, TRUE))
    x <- rnorm(length(g)) + effect(g, sample(c(0, 1), 1))
    shared <- effect(g, sample(c(0.2, 1, 3), 1))
    y <- x + shared + x * (runif(1, -0.5, 0.5) * shared + effect(g, sample(c(0, 0.3, 1), 1))) + rnorm(length(g))
    data.frame(set, g, x = if (set > 50) round(500 + 100 * x) else round(x, 2), y = round(y, 2))
  }))
  keep("hard", hard)

  # Diets a and b meet within ponds, and c never does, so their degrees of freedom differ widely.
  ponds <- data.frame(pond = rep(1:8, c(5, 3, 8, 6, 4, 7, 3, 6)))
  ponds$farm <- (ponds$pond + 1) %/% 2
  ponds$diet <- with(ponds, ifelse(farm == 4, "c", ifelse(farm == 2 & 1:42 %% 2 == 0 | farm == 3, "b", "a")))
  ponds$mass <- with(ponds, round(30 + effect(farm, 4) + effect(pond, 1) + rnorm(42), 1))
  keep("ponds", ponds)

  # Each response has a chosen ratio of the mean squares of racks and of trays within racks. At 1,
  # the racks' variance is on the point of leaving zero.
  edge <- expand.grid(pot = 1:4, tray = paste0("t", 1:3), rack = paste0("r", 1:6))
  trays <- effect(edge$rack:edge$tray, 1)
  between <- ave(trays, edge$rack) - mean(trays)
  within <- trays - ave(trays, edge$rack)
  pots <- residuals(lm(rnorm(72) ~ rack:tray, edge))
  with_ratio <- function(ratio, sd) 10 + pots + sd * (within + between * sqrt(ratio * 5 / 12 * sum(within^2) / sum(between^2)))
  keep("edge", cbind(edge, above = with_ratio(1.005, 1), level = with_ratio(1, 1), below = with_ratio(0.9999, 1),
    dwarfed = with_ratio(0.7, 300)))
}

record <- function(path) {
  simulate_data(folder <- "tests/reference/mixed")
  made <- function(name) file.path(folder, name)
  sleep <- "data/sleepstudy"
  results <- list(
    analyses = list(
      analysis(made("mixed-z"), "mass ~ diet + (1 | tank)", factor = "diet"),
      analysis(made("mixed-nested"), "height ~ 1 + (1 | site/plot)"),
      analysis(sleep, "Reaction ~ Days + (Days | Subject)"),
      analysis(sleep, "Reaction ~ Days + (Days | Subject)", reml = FALSE),
      analysis(sleep, "Reaction ~ Days + (Days || Subject)"),
      analysis(sleep, "log(Reaction) ~ poly(Days, 2) + (poly(Days, 2) | Subject)"),
      analysis(sleep, "Reaction ~ Days + offset(3 * Days) + (0 + Days | Subject)"),
      analysis("data/galton", "childHeight ~ gender * father + mother + (1 | family)", factor = "gender", trend = "father"),
      analysis("data/airquality", "log(Ozone) ~ Solar.R + Wind * Temp + (1 | Month) + (1 | Day)"),
      analysis("data/hearing", "Percent ~ List + (1 | Subj)", factor = "List"),
      analysis("data/npk", "yield ~ factor(N) * factor(P) * factor(K) + (1 | block)", factor = "N", by = "P"),
      analysis("data/penguins", "body_mass_g ~ species * sex + (1 | island)", factor = "species", by = "sex"),
      analysis(made("field"), "crop ~ variety * feed + (1 | block/variety)", factor = "variety", by = "feed"),
      analysis(made("field"), "patchy ~ variety * feed + (1 | block/variety)", factor = "variety"),
      analysis(made("field"), "patchy ~ rain * variety + feed + (1 | block/variety)", reml = FALSE, factor = "variety", trend = "rain"),
      analysis(made("field"), "patchy ~ variety + feed + (1 | block) + (1 | block:variety) + (1 | block:feed)", factor = "feed"),
      analysis(made("trees"), "area ~ light + (1 | site/plot/tree)"),
      analysis(made("trees"), "area ~ light + (light | site) + (1 | site:plot) + (1 | site:plot:tree) + (1 | year)"),
      analysis(made("trees"), "I(area * 1000) ~ I(light * 9999 + 3456789) + (1 | site/plot)"),
      analysis(made("words"), "time ~ prime * age + (prime | subject) + (prime | item)", factor = "age", by = "prime"),
      analysis(made("words"), "time ~ age * trial + prime + (trial + prime | subject) + (1 | item)", factor = "age", trend = "trial"),
      analysis(made("words"), "time ~ prime + trial + (1 | subject) + (trial | item)", factor = "prime"),
      analysis(made("ponds"), "mass ~ diet + (1 | pond)", factor = "diet"),
      analysis(made("ponds"), "mass ~ diet + (1 | farm)"),
      analysis(made("edge"), "above ~ 1 + (1 | rack/tray)"),
      analysis(made("herds"), "cbind(ill, well) ~ season + (1 | herd)", "binomial", factor = "season"),
      analysis(made("herds"), "cbind(ill, well) ~ season * dose + (dose | herd)", "binomial", factor = "season", trend = "dose"),
      analysis(made("herds"), "flat ~ dose + offset(log(size)) + (1 | herd)", "poisson"),
      analysis(made("words"), "correct ~ prime * age + (1 | subject) + (1 | item)", "binomial", factor = "age", by = "prime"),
      analysis(made("words"), "I(time > 600) ~ prime + trial + (trial || subject) + (1 | item)", "binomial"),
      analysis(made("words"), "correct ~ prime + trial + (trial | subject) + (1 | item)", "binomial"),
      analysis(made("trees"), "mites ~ light + offset(log(hours)) + (1 | site/plot)", "poisson"),
      analysis(made("trees"), "aphids ~ light + tree + (1 | site) + (1 | site:plot:tree:leaf)", "poisson", factor = "tree")
    ),
    nested = list(
      nested(sleep, paste("Reaction ~", c("1 + (1 | Subject)", "Days + (Days || Subject)", "Days + (Days | Subject)"))),
      nested(made("words"), paste("time ~ prime +", c("(1 | subject)", "(1 | subject/prime)", "(prime | subject)"))),
      nested(made("herds"), paste("cbind(ill, well) ~", c("dose + (1 | herd)", "dose + season + (1 | herd)", "dose + season + (dose | herd)")), "binomial")
    ),
    # With no variance among racks, the fit is the one without them.
    edge = sapply(c("level", "below", "dwarfed"), simplify = FALSE, function(response) {
      numbers(coef(summary(fit_it(paste(response, "~ 1 + (1 | rack:tray)"), read(made("edge"))))))
    }),
    rugged = list(
      lowest_minimum(1, "y ~ x + (x | g)", TRUE),
      lowest_minimum(2, "y ~ x + (x | g)", FALSE),
      lowest_minimum(3, "y ~ x + (x | g)", TRUE),
      lowest_minimum(4, "y ~ x + (x || g)", FALSE),
      lowest_minimum(5, "y ~ x + w + (x + w | g)", TRUE),
      lowest_minimum(6, "y ~ x + w + (x + w | g)", FALSE),
      lowest_minimum(7, "y ~ x + (1 | g) + (1 | h)", TRUE),
      lowest_minimum(8, "y ~ x + (1 | g) + (1 | h)", FALSE),
      lowest_minimum(9, "y ~ x + (1 | g/h)", TRUE),
      lowest_minimum(10, "y ~ x + (x | g) + (x | h)", TRUE)
    ),
    hard = unname(sapply(split(read(made("hard")), ~set), best_criterion))
  )
  json <- jsonlite::toJSON(results, auto_unbox = TRUE, digits = I(12), null = "null", na = "null")
  writeLines(gsub('{"data"', '\n{"data"', json, fixed = TRUE), path)
}

if (sys.nframe() == 0) record(commandArgs(TRUE)[1])
