exported <- function(project) {
  path <- withr::local_tempfile(fileext = ".csv")
  suppressMessages(sieve_export(project, path))
  read.csv(path)
}

skip_without_dsl <- function() {
  testthat::skip_if_not(suppressMessages(requireNamespace("dsl", quietly = TRUE)), "needs dsl")
}

project <- suppressMessages({
  own <- new_news_project(transform(news, rare = seq_along(label) %in% which(!label)[1:40]))
  sieve_add_labels(own, answered(news[1:200, ]), answered_by = "people")
  sieve_add_labels(own, answered(sieve_draw_audit(own, 200)), "ab")
})
export <- exported(project)

test_that("svyglm's coefficients are the log odds of the weighted shares", {
  read <- export[!is.na(as.logical(export$audit_label)), ]
  shares <- vapply(split(read, read$outlet), function(own) {
    stats::weighted.mean(as.logical(own$audit_label), 1 / own$inclusion_probability)
  }, 0)
  fit <- suppressMessages(sieve_regression(project, relevant ~ 0 + outlet, "survey"))
  expect_equal(unname(coef(fit)), unname(stats::qlogis(shares)), tolerance = 1e-6)
  expect_equal(coef(sieve_regression(export, relevant ~ 0 + outlet)), coef(fit))
  whole <- coef(stats::lm(year ~ label, news))
  interval <- stats::confint(sieve_regression(export, year ~ relevant, model = "lm"))
  expect_true(all(interval[, 1] < whole & whole < interval[, 2]))
  expect_identical(sieve_regression(export, year ~ relevant, cluster = "outlet")$df.residual, 1)
})

test_that("the audit's own interval holds survey's total on the exported design", {
  total <- coef(survey::svytotal(~relevant, sieve_survey_design(export)))[[1]]
  own <- suppressMessages(sieve_prevalence(project))
  expect_true(own$n_low < total && total < own$n_high)
})

test_that("dsl's coefficients are near those of the true labels, and the seed stays", {
  skip_without_dsl()
  withr::local_seed(5)
  before <- .Random.seed
  fit <- sieve_regression(export, relevant ~ outlet, "dsl", sample_split = 1)
  expect_identical(.Random.seed, before)
  whole <- coef(stats::glm(label ~ outlet, "binomial", news))
  expect_named(coef(fit), names(whole))
  expect_lt(max(abs(coef(fit) - whole) / fit$standard_errors), 1)
  expect_equal(coef(fit), coef(sieve_regression(export, relevant ~ outlet)), tolerance = 0.15)

  local_mocked_bindings(dsl_is_slow = function(n) TRUE)
  warned <- tryCatch(sieve_regression(export, relevant ~ outlet, "dsl"), warning = identity)
  expect_match(conditionMessage(warned), "square of the number of documents, and here are 600")
})

test_that("an export that would mislead is refused, and open answers are counted", {
  chosen <- export[as.logical(export$relevant), ]
  expect_input_error(sieve_survey_design(chosen), "only the relevant documents")
  expect_input_error(sieve_survey_design(news), "no audit")
  expect_input_error(sieve_regression(export, label ~ outlet), "must use `relevant`")
  expect_input_error(sieve_regression(export, relevant ~ rare), "take for certainty")
  expect_input_error(sieve_regression(export, relevant ~ rare, "audit"), "sieve_project()")
  drawn <- which(!is.na(export$stratum) & !is.na(as.logical(export$audit_label)))
  export$audit_label[drawn[1:2]] <- NA
  expect_warning(design <- sieve_survey_design(export), "2 audit documents")
  expect_equal(sum(stats::weights(design)), nrow(news))

  own <- c("score", "prediction", "audit_label", "inclusion_probability", "stratum")
  names(export)[match(own, names(export))] <- paste0(own, "_oil")
  expect_input_error(sieve_survey_design(export), "one of oil")
  expect_equal(suppressWarnings(sieve_survey_design(export, "oil"))$prob, design$prob)
})

test_that("after a check, the adjudicator's answers count, with both samples' probabilities", {
  withr::local_seed(1)
  project <- suppressMessages(new_news_project())
  eager <- function(batch) transform(answered(batch), label = label | runif(nrow(batch)) < 0.1)
  suppressMessages({
    sieve_add_labels(project, answered(news[1:200, ]), answered_by = "people")
    sieve_add_labels(project, eager(sieve_draw_audit(project, 200, adjudicator = "ana")), "ab")
    check <- sieve_reread_batch(project, coder = "ana")
    sieve_add_labels(project, answered(check[1:5, ]), "ana")
    expect_input_error(sieve_survey_design(project), "check is under way")
    expect_true(all(is.na(as.data.frame(project)$check_probability)))
    sieve_add_labels(project, answered(check[-(1:5), ]), "ana")
  })
  standard <- sieve_standard(project)
  expect_identical(standard[1:2], list(kind = "adjudicator", adjudicator = "ana"))
  expect_setequal(standard$coders, c("ab", "ana"))

  export <- exported(project)
  own <- export[export$doc_id %in% check$doc_id, ]
  probability <- own$inclusion_probability * own$check_probability
  design <- sieve_survey_design(export)
  expect_identical(design$variables$relevant, as.numeric(answered(own)$label))
  expect_equal(unname(design$prob), probability)
  total <- survey::svytotal(~relevant, design)
  expect_lt(abs(coef(total) - sum(news$label)), 2 * survey::SE(total))

  # dsl scales the probabilities to this mean, which must leave them as they are.
  handed <- for_dsl(audited_frame(export, NULL, "learner"), "outlet")
  expect_equal(mean(handed$inclusion_probability), mean(!is.na(handed$relevant)))
  expect_equal(handed$inclusion_probability[!is.na(handed$relevant)], probability)
  skip_without_dsl()
  fit <- sieve_regression(export, relevant ~ outlet, "dsl", "lm", sample_split = 1)
  expect_equal(fit$internal$num_expert, nrow(check))
  expect_lt(max(abs(coef(fit) - coef(stats::lm(label ~ outlet, news))) / fit$standard_errors), 2)
})

# On real articles, and a keyword query that finds far more than is relevant.
police_export <- function() {
  file <- file.path(Sys.getenv("DOCSIEVE_DATA"), "police", "articles.csv.gz")
  testthat::skip_if_not(file.exists(file), "needs outside data: set DOCSIEVE_DATA")
  articles <- read.csv(file, colClasses = c(doc_id = "character"))
  articles$week <- as.numeric(as.Date(articles$date) - as.Date("2002-03-01")) / 7
  answer <- function(batch) {
    data.frame(doc_id = batch$doc_id, label = batch$doc_id %in% articles$doc_id[articles$KILL == 1])
  }
  project <- sieve_project(articles, tempfile(), c("firing", "killed", "shot"), encoder = "none")
  sieve_add_labels(project, answer(suppressMessages(sieve_draw_audit(project, 500))), "ab")
  path <- withr::local_tempfile(fileext = ".csv")
  sieve_export(project, path, "keywords-alone")
  read.csv(path)
}

test_that("both engines cover the true coefficients, as the raw count does not", {
  export <- police_export()
  truth <- coef(stats::lm(KILL ~ week, export))
  covered <- function(estimate, se) all(abs(estimate - truth) < 1.96 * se)
  raw <- coef(summary(stats::lm(prediction ~ week, export)))
  expect_false(covered(raw[, 1], raw[, 2]))

  read <- export[!is.na(export$audit_label), ]
  weighted <- stats::lm(audit_label ~ week, read, weights = 1 / inclusion_probability)
  fit <- sieve_regression(export, relevant ~ week, model = "lm")
  expect_equal(coef(fit), coef(weighted))
  expect_true(covered(coef(fit), survey::SE(fit)))

  skip_without_dsl()
  # The estimator by its definition: each prediction, plus its error over the inclusion probability.
  guess <- stats::predict(stats::lm(audit_label ~ prediction, read), export)
  error <- ifelse(is.na(export$audit_label), 0, export$audit_label - guess)
  by_hand <- coef(stats::lm(guess + error / inclusion_probability ~ week, export))
  fit <- sieve_regression(export, relevant ~ week, "dsl", "lm", sample_split = 1)
  expect_equal(coef(fit), by_hand, tolerance = 0.02)
  expect_true(covered(coef(fit), fit$standard_errors))
})
