# The file that a packet saves if its first document is called relevant.
first_answer <- function(packet) {
  token <- sub('.*"token": "(\\w+)".*', "\\1", grep('"token"', readLines(packet), value = TRUE))
  answer <- '"place":0,"labels":{"1":"relevant"},"answers":{},"note":"","answered":1,"seconds":4'
  file <- tempfile(fileext = ".json")
  writeLines(sprintf('{"docsieve_packet":"%s","answers":[{%s}]}', token, answer), file)
  file
}

test_that("a team practises and codes by packet", {
  project <- sieve_project(head(news, 60), tempfile(), "flood*", encoder = "none")
  packet <- sieve_write_sheet(sieve_next_batch(project, 5, "ana"), tempfile(fileext = ".html"))
  expect_message(sieve_add_labels(project, first_answer(packet)), "ana has 4 documents")
  expect_equal(sieve_labels(project)$coder, "ana")

  sieve_set_gold(project, data.frame(doc_id = 57:60, label = TRUE, reason = "Rule 2"))
  packets <- sieve_hand_out(project, tempfile(), c("ben", "cy"), practice = TRUE)
  expect_equal(packets$n_documents, c(2, 2))
  for (file in packets$file) suppressMessages(sieve_add_labels(project, first_answer(file)))
  expect_equal(nrow(sieve_practice_batch(project, 9, "ben")), 3)
  coders <- sieve_coders(project)
  expect_equal(coders$n_owed, c(4, 1, 1))
  expect_equal(coders$gold_sensitivity, c(NA, 1, 1))
  expect_equal(sieve_agreement(project, by = "round")$round, "practice")
  expect_false(sieve_agreement(project)$at_random)
  bare <- data.frame(doc_id = "1", text = "")
  expect_input_error(sieve_write_sheet(bare, tempfile(fileext = ".html"), "ana"), "`project`")
})
