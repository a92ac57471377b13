# A corpus that an adjudicator has read whole, so that glm() on the true labels is the answer.
corpus <- withr::with_seed(1, {
  n <- 400
  x <- round(rnorm(n), 1)
  party <- factor(sample(c("left", "right", "centre"), n, TRUE), c("right", "left", "centre", "no"))
  truth <- runif(n) < stats::plogis(-0.7 + 0.6 * x + (party == "left"))
  data.frame(
    doc_id = paste0("d", 1:n), text = paste(ifelse(truth, "flood water", "city hall"), 1:n),
    x, party, truth, town = sample(letters, n, TRUE), w = sample(1:3, n, TRUE),
    likes = 2 * truth + x + rnorm(n), day = as.Date("2001-01-01") + sample(700, n, TRUE),
    rank = ordered(sample(3, n, TRUE)), gap = replace(x, 1:30, NA),
    rare = 1:n %in% which(!truth)[1:25], `my share` = runif(n), check.names = FALSE
  )
})
whole <- cbind(corpus, relevant = as.numeric(corpus$truth))
project <- suppressMessages(sieve_project(corpus, tempfile(), "flood", encoder = "none"))
read <- function(batch) data.frame(batch["doc_id"], label = grepl("flood", batch$text))
suppressMessages({
  sieve_add_labels(project, read(sieve_draw_audit(project, 400, adjudicator = "ana")), "ab")
  sieve_add_labels(project, read(sieve_reread_batch(project, coder = "ana")), "ana")
})
regress <- function(...) suppressMessages(sieve_regression(project, ...))
errors <- function(fit) sqrt(diag(vcov(fit)))

expect_like <- function(fit, truth) {
  testthat::expect_named(coef(fit), names(coef(truth)))
  testthat::expect_lt(max(abs(coef(fit) - coef(truth)) / errors(truth)), 0.2)
  testthat::expect_lt(max(abs(log(errors(fit) / errors(truth)))), 0.2)
  testthat::expect_equal(nobs(fit), nobs(truth))
}

test_that("R's formulas give glm's terms and coefficients", {
  after <- as.Date("2001-09-11")
  formulas <- c(
    relevant ~ 1, relevant ~ `my share`, relevant ~ party * x,
    relevant ~ 0 + party + poly(x, 2),
    relevant ~ rank + scale(gap) + I(day >= after), relevant ~ day + C(droplevels(party), sum),
    factor(relevant) ~ is.na(gap) + relevel(party, "left"),
    relevant ~ factor(party, c("left", "right")), I(likes > 1) ~ relevant + x
  )
  for (formula in formulas) {
    expect_like(regress(formula), stats::glm(formula, stats::binomial(), whole))
  }
})

test_that("relevant is a predictor in a linear model", {
  for (formula in c(likes ~ relevant * x + party, likes ~ factor(relevant))) {
    expect_like(regress(formula), stats::lm(formula, whole))
  }
  others <- likes ~ . - party - truth - town - day - rank - gap - rare - `my share`
  expect_like(regress(others), stats::lm(likes ~ relevant + x + w, whole))
  expect_like(regress(relevant ~ x, model = "lm"), stats::lm(relevant ~ x, whole))
})

test_that("clusters and weights are those of survey", {
  design <- survey::svydesign(~town, weights = ~w, data = whole)
  truth <- survey::svyglm(relevant ~ party + x, design, family = stats::quasibinomial())
  fit <- regress(relevant ~ party + x, cluster = ~town, weights = "w")
  expect_like(fit, truth)
  expect_output(print(fit), "400 documents; weighted by w; standard errors clustered by town")
})

test_that("the methods of a fit agree with each other and with Python", {
  fit <- regress(relevant ~ x + w)
  table <- suppressMessages(in_audit(project, "regression", "relevant ~ x + w"))
  expect_equal(as.data.frame(fit)[-1], table[-1], tolerance = 1e-6)
  expect_equal(unname(confint(fit)), cbind(table$low, table$high), tolerance = 1e-6)
  expect_identical(dimnames(confint(fit, "x", 0.9)), list("x", c("5 %", "95 %")))
  expect_equal(coef(summary(fit))[, "Std. Error"], errors(fit))
  expect_output(print(summary(fit)), "Pr\\(>\\|t\\|\\).*adjudicator,\\s+ana")
  tidied <- generics::tidy(fit, conf.int = TRUE, exponentiate = TRUE)
  expect_equal(tidied$conf.low, exp(table$low), tolerance = 1e-6)
  expect_equal(tidied$p.value, table$p_value, tolerance = 1e-6)
  expect_equal(generics::glance(fit)$nobs, 400)
})

test_that("a group without a relevant document gets a wide interval", {
  fit <- regress(relevant ~ rare)
  expect_lt(coef(fit)[["rareTRUE"]], 0)
  expect_gt(diff(confint(fit)["rareTRUE", ]), 4)
})

test_that("a formula that cannot be fitted is refused with its cause", {
  outside <- rev(corpus$x)
  expect_input_error(regress(relevant ~ date), 'no column "date"')
  expect_input_error(regress(relevant ~ log(nothing)), "cannot be evaluated")
  expect_input_error(regress(relevant ~ outside), "sieve_set_metadata()")
  expect_input_error(regress(likes ~ ave(relevant, town)), "sieve_plausible_values()")
  expect_input_error(regress(relevant ~ offset(x)), "offset")
  expect_input_error(regress(relevant ~ x + I(2 * x)), "I(2 * x)")
  expect_input_error(regress(party ~ relevant), "two values")
  expect_input_error(regress(likes ~ relevant, model = "logit"), "0 or 1")
  expect_input_error(regress(relevant ~ x, cluster = town), "in quotes")
  expect_input_error(regress(relevant ~ x, clusters = "town"), "no argument `clusters`")
  expect_input_error(regress(relevant ~ x, subject = "oil"), "`subject`")
})
