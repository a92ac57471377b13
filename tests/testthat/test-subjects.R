two_subjects <- function(subjects = list(floods = "flood*", farming = c("harvest", "farm*"))) {
  sieve_project(news, tempfile(), subjects = subjects, encoder = "none")
}

ticked <- function(batch) {
  topics <- news$topics[match(batch$doc_id, news$doc_id)]
  data.frame(doc_id = batch$doc_id, floods = topics == "floods", farming = topics == "farming")
}

test_that("subjects come from a list or a dictionary, and labels from lists and sheets", {
  words <- list(floods = "flood*", farming = c("harvest", "farm*"))
  project <- two_subjects(quanteda::dictionary(words))
  expect_equal(sieve_keyword_table(project), sieve_keyword_table(two_subjects()))
  project |>
    sieve_add_labels(list("1" = c("floods", "farming"), "2" = character())) |>
    sieve_add_subject("health", "hospital")
  expect_equal(sieve_labels(project[["farming"]])$label, c(TRUE, FALSE))
  expect_equal(nrow(sieve_labels(project[["health"]])), 0)
  expect_input_error(sieve_revise(project, "rain"), "Choose one with sieve_subject().")
  expect_output(print(unserialize(serialize(project[["health"]], NULL))), "Subjects: health")

  sheet <- sieve_write_sheet(sieve_next_batch(project, 2), tempfile(fileext = ".csv"))
  expect_contains(names(read.csv(sheet)), c(sieve_subjects(project), "none"))
})

test_that("one audit scores each subject, and is kept", {
  project <- two_subjects()
  sieve_add_labels(project, ticked(news[1:200, ]), answered_by = "people")
  sieve_add_predictions(project[["floods"]], c("300" = TRUE), "model")
  expect_equal(sieve_predictions(project)$subject, "floods")
  sieve_add_labels(project, ticked(sieve_draw_audit(project, 190)), "ab")
  sieve_draw_audit(project[["floods"]], 20, new = TRUE)
  first <- sieve_audit(project, 1)
  expect_equal(sieve_audits(project)$n_unanswered, c(0, 20))
  expect_setequal(sieve_estimate(first)$subject, sieve_subjects(project))
  expect_output(print(first), "sieve_reread_batch()", fixed = TRUE)
  expect_draws(ggplot2::autoplot(sieve_recall_curve(first)))
  expect_draws(ggplot2::autoplot(sieve_estimate(first)))
  fit <- sieve_regression(first, relevant ~ 1, subject = "farming")
  shares <- sieve_prevalence(first)
  own <- shares[shares$subject == "farming", ]
  expect_lt(abs(stats::plogis(coef(fit)) - own$estimate), own$se)
  expect_draws(ggplot2::autoplot(shares))
  expect_input_error(sieve_regression(project, relevant ~ 1), "one of floods, farming")
  wide <- sieve_retrieve(project[["farming"]], recall = 0.7)
  expect_gte(mean(wide$relevant[news$topics == "farming"]), 0.7)
  table <- as.data.frame(project)
  either <- table$relevant_floods | table$relevant_farming
  expect_equal(quanteda::docnames(sieve_corpus(project)), table$doc_id[either])
})
