dated <- transform(news, date = as.Date("2002-01-01") + (year - 2015) * 31 + (year > 2019) * 62)
dated$date[1:3] <- NA
project <- new_news_project(dated) |> sieve_add_labels(news[1:200, ], answered_by = "people")
sieve_add_labels(project, answered(sieve_draw_audit(project, 200)), "ab")
exported <- withr::local_tempfile(fileext = ".csv", .local_envir = teardown_env())
sieve_export(project, exported)
export <- read.csv(exported)
by_outlet <- sieve_regression(export, relevant ~ outlet)

test_that("a trend has dates, gaps and a figure of its own rows", {
  trend <- suppressMessages(sieve_prevalence(project, "date", "month"))
  expect_identical(trend$group, c(seq(as.Date("2002-01-01"), by = "month", length.out = 12), NA))
  expect_identical(trend$n_documents[c(6, 7, 13)], c(0L, 0L, 3L))
  trend$high[1] <- 1
  plot <- ggplot2::autoplot(trend)
  expect_identical(ggplot2::layer_data(plot, 8)$label, "^")
  expect_draws(plot)
  expect_equal(ggplot2::layer_data(plot, 1)$ymax, trend$high[1:12])
  expect_equal(ggplot2::layer_data(plot, 4)$y, trend$estimate[1:12])
  expect_draws(ggplot2::autoplot(suppressMessages(sieve_prevalence(project, "outlet"))))
})

test_that("a contrast takes groups, years and dates", {
  by_date <- suppressMessages(sieve_contrast(project, "date", at = as.Date("2002-06-01")))
  expect_identical(by_date$n_first, sum(dated$year[-(1:3)] > 2019))
  by_year <- suppressMessages(sieve_contrast(sieve_audit(project), "year", 2020:2024))
  truth <- diff(tapply(news$label, news$year > 2019, mean))
  expect_true(by_year$low < truth && truth < by_year$high)
  expect_match(sieve_sentence(by_date, "floods"), "about floods.*from 2002-06-01 on")
  expect_match(attr(by_date, "notes"), "Due another reading", all = FALSE)
  expect_match(sieve_sentence(by_date[1, ]), "Another reading is still due")
  expect_draws(ggplot2::autoplot(by_date))
  expect_input_error(sieve_contrast(project, "outlet", "cost"), "`first` is")
})

test_that("an archive without texts gives the same figures", {
  path <- withr::local_tempfile(fileext = ".zip")
  contrast <- list(by = "date", at = as.Date("2002-06-01"))
  suppressMessages(sieve_archive(
    project, path,
    contrast = contrast, texts = FALSE, columns = "outlet"
  ))
  checks <- suppressMessages(sieve_replicate(path))
  expect_true("contrast" %in% checks$table && all(checks$same))
  expect_equal(coef(sieve_regression(sieve_open(path), relevant ~ outlet)), coef(by_outlet))
})

test_that("an audit is drawn for a contrast", {
  planned <- new_news_project() |> sieve_add_labels(news[1:200, ], answered_by = "people")
  widths <- sieve_contrast_widths(planned, "year", 2015, 2016, sizes = 60)
  expect_lt(widths$planned_width, widths$usual_width)
  batch <- sieve_draw_audit(planned, 60, contrast = list(by = "year", first = 2015, second = 2016))
  expect_gt(mean(news$year[match(batch$doc_id, news$doc_id)] < 2017), 0.6)
  expect_input_error(sieve_regression(planned, relevant ~ year), "Finish the audit")
})

test_that("the audit's estimates are those of survey on the exported design", {
  design <- sieve_survey_design(export)
  estimates <- suppressMessages(sieve_estimate(project))
  own <- with(estimates[estimates$retrieval == "learner", ], stats::setNames(estimate, measure))
  design <- stats::update(design, found = relevant * prediction, retrieved = 1 * prediction)
  expect_equal(own[["recall"]], coef(survey::svyratio(~found, ~relevant, design))[[1]])
  expect_equal(own[["precision"]], coef(survey::svyratio(~found, ~retrieved, design))[[1]])
  expect_equal(own[["relevant"]], coef(survey::svytotal(~relevant, design))[[1]])
})

test_that("svyglm's coefficients are the log odds of the weighted shares", {
  read <- export[!is.na(as.logical(export$audit_label)), ]
  shares <- vapply(split(read, read$outlet), function(own) {
    stats::weighted.mean(as.logical(own$audit_label), 1 / own$inclusion_probability)
  }, 0)
  fit <- sieve_regression(project, relevant ~ 0 + outlet)
  expect_equal(unname(coef(fit)), unname(stats::qlogis(shares)), tolerance = 1e-6)
  expect_equal(coef(sieve_regression(export, relevant ~ 0 + outlet)), coef(fit))
  whole <- coef(stats::lm(year ~ label, news))
  interval <- stats::confint(sieve_regression(export, year ~ relevant, model = "lm"))
  expect_true(all(interval[, 1] < whole & whole < interval[, 2]))
})

test_that("dsl's coefficients are near those of the true labels", {
  skip_if_not(suppressMessages(requireNamespace("dsl", quietly = TRUE)), "needs dsl, from GitHub")
  fit <- sieve_regression(export, relevant ~ outlet, "dsl", sample_split = 1)
  whole <- coef(stats::glm(label ~ outlet, "binomial", news))
  expect_named(coef(fit), names(whole))
  expect_lt(max(abs(coef(fit) - whole) / fit$standard_errors), 1)
  expect_equal(coef(fit), coef(by_outlet), tolerance = 0.15)
})

test_that("an export that would mislead is refused, and open answers are counted", {
  chosen <- export[as.logical(export$relevant), ]
  expect_input_error(sieve_survey_design(chosen), "only the relevant documents")
  expect_input_error(sieve_survey_design(news), "no audit")
  expect_input_error(sieve_regression(export, label ~ outlet), "must use `relevant`")
  drawn <- which(!is.na(export$stratum) & !is.na(as.logical(export$audit_label)))
  export$audit_label[drawn[1:2]] <- NA
  expect_warning(design <- sieve_survey_design(export), "2 audit documents")
  expect_equal(sum(stats::weights(design)), nrow(news))

  own <- c("score", "prediction", "audit_label", "inclusion_probability", "stratum")
  names(export)[match(own, names(export))] <- paste0(own, "_oil")
  expect_input_error(sieve_survey_design(export), "one of oil")
  expect_equal(suppressWarnings(sieve_survey_design(export, "oil"))$prob, design$prob)
})
