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
