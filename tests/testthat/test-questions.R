test_that("a question's answers come from data frames and sheets, and go round whole", {
  levels <- c("slight", "severe")
  start <- function() {
    sieve_project(head(news, 40), tempfile(), "flood*", encoder = "none") |>
      sieve_add_question("damage", factor(levels, levels, ordered = TRUE))
  }
  project <- start()
  expect_match(tail(sieve_codebook(project)$questions, 1), "slight < severe")
  read <- data.frame(doc_id = 1:3, label = c(TRUE, FALSE, TRUE), damage = c("Severe", NA, NA))
  expect_message(sieve_add_labels(project, read, "ab"), "No answer to damage yet for 1")
  expect_input_error(
    sieve_add_labels(project, data.frame(doc_id = 3, damage = "bad")), 'row 1 ("bad")'
  )
  sieve_add_labels(project, data.frame(doc_id = 3, damage = factor("slight")), "cd")
  labels <- sieve_labels(project)
  expect_equal(labels$label, c(TRUE, FALSE, TRUE, NA))
  expect_equal(labels$damage, c("severe", NA, NA, "slight"))
  copy <- sieve_labels(sieve_add_labels(start(), labels))
  expect_equal(copy[names(copy) != "time"], labels[names(labels) != "time"])

  sheet <- sieve_write_sheet(sieve_next_batch(project, 2), tempfile(fileext = ".csv"))
  expect_equal(names(read.csv(sheet))[3:5], c("label", "damage", "note"))
})

test_that("a question's findings on a census are those of table(), lm() and glm()", {
  withr::local_seed(1)
  levels <- c("slight", "bad", "severe")
  data <- data.frame(
    doc_id = as.character(1:240), label = rep(c(TRUE, TRUE, FALSE), 80),
    town = c(sample(c("coast", "hills"), 237, TRUE), "coast", "hills", "desert"),
    year = sample(2001:2004, 240, TRUE)
  )
  data$text <- paste(ifelse(data$label, "flood", "vote"), sample(letters, 240, TRUE))
  data$damage <- factor(ifelse(data$label, sample(levels, 240, TRUE), NA), levels, ordered = TRUE)
  read <- function(batch) data[data$doc_id %in% batch$doc_id, c("doc_id", "label", "damage")]
  quietly <- suppressMessages
  quietly({
    project <- new_news_project(data[c("doc_id", "text", "town", "year")]) |>
      sieve_add_question("damage", data$damage)
    drawn <- sieve_draw_audit(project, 240, adjudicator = "ana", question = "damage")
    sieve_add_labels(project, read(drawn), "ab")
    sieve_add_labels(project, read(sieve_reread_batch(project, coder = "ana")), "ana")
  })
  relevant <- data[data$label, ]

  answers <- quietly(sieve_answers(project, "damage", by = "town"))
  shares <- prop.table(table(relevant$damage, relevant$town), 2)
  expect_equal(answers$estimate, unname(c(shares[, "coast"], NA, NA, NA, shares[, "hills"])))
  expect_match(sieve_sentence(answers), "for desert, too few have an answer to .damage.")
  contrast <- quietly(sieve_contrast(project, "town", "coast", question = "damage", answer = "bad"))
  expect_equal(contrast$estimate, shares["bad", "coast"] - shares["bad", "hills"])
  values <- quietly(sieve_plausible_values(project, 2, question = "damage"))
  expect_equal(levels(values$answer), levels)
  export <- quietly(as.data.frame(project, retrieval = "keywords-alone"))
  expect_equal(droplevels(export$damage), data$damage)

  expect_fit <- function(formula, expected) {
    fit <- quietly(sieve_regression(project, formula))
    expect_equal(coef(fit), coef(expected), tolerance = 0.05)
    expect_equal(nobs(fit), nrow(relevant))
    fit
  }
  fit <- expect_fit(damage ~ town, lm(as.integer(damage) ~ town, relevant))
  expect_match(sieve_sentence(fit), "(outcome: damage)", fixed = TRUE)
  expect_match(fit$notes, "desert", all = FALSE)
  expect_fit(damage >= "bad" ~ town, glm(damage >= "bad" ~ town, binomial, relevant))
  expect_fit(year ~ damage * town, lm(year ~ damage * town, relevant))
  expect_input_error(sieve_regression(project, relevant ~ damage), "or else one question")

  skip_if_not_installed("ggplot2")
  expect_draws(ggplot2::autoplot(answers))
  expect_draws(ggplot2::autoplot(contrast))
  expect_draws(ggplot2::autoplot(quietly(sieve_answers(project, "damage", "year", mean = TRUE))))
})
