dated <- transform(news, date = as.Date("2002-01-01") + (year - 2015) * 31 + (year > 2019) * 62)
dated$date[1:3] <- NA
dated$coastal <- as.numeric(dated$outlet == "coast")
project <- new_news_project(dated) |> sieve_add_labels(news[1:200, ], answered_by = "people")
sieve_add_labels(project, answered(sieve_draw_audit(project, 200)), "ab")

test_that("a trend has dates, gaps and a figure of its own rows", {
  trend <- suppressMessages(sieve_prevalence(project, "date", "month"))
  expect_identical(trend$group, c(seq(as.Date("2002-01-01"), by = "month", length.out = 12), NA))
  expect_identical(trend$n_documents[c(6, 7, 13)], c(0L, 0L, 3L))
  trend$high[1] <- 1
  plot <- ggplot2::autoplot(trend)
  arrowheads <- ggplot2::layer_data(plot, 6)
  expect_identical(arrowheads$label[1], "^")
  expect_equal(arrowheads$x, as.numeric(trend$group[which(trend$high[1:12] > arrowheads$y[1])]))
  expect_draws(plot)
  expect_equal(ggplot2::layer_data(plot, 1)$ymax, trend$high[1:12])
  expect_equal(ggplot2::layer_data(plot, 3)$y, trend$estimate[1:12])
  expect_draws(ggplot2::autoplot(suppressMessages(sieve_prevalence(project, "outlet"))))
})

test_that("a contrast takes groups, years and dates", {
  by_date <- suppressMessages(sieve_contrast(project, "date", at = as.Date("2002-06-01")))
  expect_identical(by_date$n_first, sum(dated$year[-(1:3)] > 2019))
  by_year <- suppressMessages(sieve_contrast(sieve_audit(project), "year", 2020:2024))
  truth <- diff(tapply(news$label, news$year > 2019, mean))
  expect_true(by_year$low < truth && truth < by_year$high)
  expect_identical(by_year$p_value < 0.05, by_year$low > 0 || by_year$high < 0)
  expect_match(sieve_sentence(by_date, "floods"), "about floods.*from 2002-06-01 on")
  expect_match(attr(by_date, "notes"), "Due another reading", all = FALSE)
  expect_match(sieve_sentence(by_date[1, ]), "the only coder, ab")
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
  expect_gt(nrow(suppressMessages(sieve_replicate(path, figures = TRUE))), nrow(checks))
  fit <- function(x) coef(suppressMessages(sieve_regression(x, relevant ~ outlet)))
  expect_equal(fit(sieve_open(path)), fit(project))
})

test_that("an audit is drawn for a contrast", {
  planned <- new_news_project() |> sieve_add_labels(news[1:200, ], answered_by = "people")
  widths <- sieve_contrast_widths(planned, "year", 2015, 2016, sizes = 60)
  expect_lt(widths$planned_width, widths$usual_width)
  batch <- sieve_draw_audit(planned, 60, contrast = list(by = "year", first = 2015, second = 2016))
  expect_gt(mean(news$year[match(batch$doc_id, news$doc_id)] < 2017), 0.6)
  expect_input_error(sieve_regression(planned, relevant ~ year), "sieve_audit_batch()")
  expect_input_error(sieve_regression(planned, relevant ~ year, "survey"), "Finish the audit")
})

test_that("shares come by several columns, by none, with weights and by design", {
  suppressMessages({
    cells <- sieve_prevalence(project, c("outlet", "date"), "quarter")
    whole <- sieve_prevalence(project)
    estimates <- sieve_estimate(project)
    by_model <- sieve_prevalence(project, "outlet")
    by_design <- sieve_prevalence(project, "outlet", interval = "design")
    weighted <- sieve_prevalence(project, weights = "coastal")
  })
  expect_identical(names(cells)[1:4], c("group", "outlet", "date", "n_documents"))
  expect_s3_class(cells$date, "Date")
  expect_identical(sum(cells$n_documents), nrow(news))
  plot <- ggplot2::autoplot(cells)
  expect_draws(plot)
  expect_identical(nlevels(ggplot2::layer_data(plot)$PANEL), length(unique(news$outlet)))
  expect_draws(ggplot2::autoplot(whole))

  expect_equal(whole$n_relevant, estimates$estimate[estimates$measure == "relevant"][1])
  expect_gt(mean(by_design$high - by_design$low), mean(by_model$high - by_model$low))
  coast <- by_model[by_model$group == "coast", ]
  expect_equal(weighted$as_retrieved, coast$as_retrieved)
  expect_lt(abs(weighted$estimate - coast$estimate), coast$se)
  expect_input_error(sieve_prevalence(project, interval = "wide"), "`interval`")
})

test_that("selection bias goes by a period", {
  bias <- suppressMessages(sieve_selection_bias(project, "date", period = "quarter"))
  expect_setequal(bias$group, c(sprintf("2002-%02d-01", c(1, 4, 7, 10)), "(missing)"))
})

test_that("plausible values are plain tables, which vary around the estimate", {
  suppressMessages({
    values <- sieve_plausible_values(project, 50, "outlet")
    shares <- sieve_prevalence(project, "outlet")
    each <- sieve_plausible_values(project, 2)
  })
  expect_named(values, c("draw", "outlet", "n_documents", "n_relevant", "share"))
  means <- tapply(values$share, values$outlet, mean)[shares$group]
  expect_true(all(abs(means - shares$estimate) < shares$se))
  expect_identical(each$doc_id, rep(news$doc_id, 2))
  expect_type(each$relevant, "logical")
})

test_that("a plan comes from a guess or from the project", {
  guessed <- suppressMessages(sieve_plan(n_documents = 3000, share = 0.1, difference = 0.08))
  expect_identical(guessed$method, c("docsieve", "random coding"))
  expect_identical(guessed$labels, c(300L, 0L))
  expect_equal(guessed$hours, guessed$readings * 20 / 3600)
  own <- suppressMessages(sieve_plan(project, 0.2, list(by = "outlet", first = "coast")))
  expect_identical(own$readings[1], 0L)
  expect_input_error(sieve_plan(5000, 0.04), "either a project")
  expect_input_error(sieve_plan(project, 0.02, share = 0.04), "either a project")
  expect_input_error(sieve_plan(n_documents = 5000, difference = 0.02), "`share` needs a value")
})

test_that("some of a result's rows still say whose judgement is the standard", {
  shares <- suppressMessages(sieve_prevalence(project, "outlet"))
  part <- subset(shares, group == "coast")
  path <- withr::local_tempfile(fileext = ".tex")
  sieve_write_result(part, path)
  expect_match(paste(readLines(path), collapse = " "), "the only coder, ab")
  expect_identical(nrow(part), 1L)
  expect_identical(shares[, "estimate"], shares$estimate)
})

test_that("results go to LaTeX, Stata and the report with what they rest on", {
  path <- function(ending) file.path(folder, paste0("result.", ending))
  folder <- withr::local_tempdir()
  suppressMessages({
    fit <- sieve_regression(project, relevant ~ outlet + I(year > 2019))
    sieve_write_result(fit, path("tex"), about = "floods")
    shares <- sieve_write_result(sieve_prevalence(project, c("outlet", "year")), path("csv"))
    sieve_export(project, path("dta"))
    sieve_report(project, path("html"), list(c("outlet", "year")), regression = relevant ~ coastal)
  })
  latex <- paste(readLines(path("tex")), collapse = " ")
  expect_match(latex, "floods.*outletcoast.*the only coder, ab")
  expect_match(sieve_sentence(fit, "floods"), "logi.*600")
  expect_equal(read.csv(path("csv"))$estimate, shares$estimate)
  expect_identical(rawToChar(readBin(path("dta"), "raw", 11)), "<stata_dta>")
  expect_match(readLines(path("html"), warn = FALSE), "coastal", all = FALSE)
  expect_input_error(sieve_report(project, path("html"), regression = relevant ~ I(year^2)), "I, ^")
})
