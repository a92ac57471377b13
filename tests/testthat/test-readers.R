# The server of the Python tests, on loopback. It says yes to a text with the word flood.
local_server <- function(frame = parent.frame()) {
  serving <- reticulate::import_from_path("chat_server", test_path(".."))$serving()
  withr::defer(serving$`__exit__`(NULL, NULL, NULL), frame)
  serving$`__enter__`()
}

test_that("a model is asked with a key that was set in R, and compared", {
  project <- new_news_project(description = "Floods.")
  server <- local_server()
  withr::local_envvar(MY_KEY = "secret")
  model <- sieve_language_model("m", server$url, key_variable = "MY_KEY", timeout = 60)
  expect_match(model$prompt, "{codebook}", fixed = TRUE)
  preview <- suppressMessages(sieve_ask(project, model, 10, preview = TRUE))
  expect_equal(c(preview$n_documents, length(server$texts)), c(10, 0))

  suppressMessages(sieve_ask(project, model, 10))
  said <- merge(sieve_predictions(project), news, by = "doc_id")
  expect_equal(said$relevant, grepl("flood", said$text, ignore.case = TRUE))
  expect_equal(sieve_readers(project)$n_answered, 10)
  expect_equal(server$requests[[1]][[1]]$get("Authorization"), "Bearer secret")
  expect_equal(sieve_readers(project)$output_tokens, 6 * length(server$texts))
  withr::local_envvar(OTHER_KEY = "another")
  left <- suppressMessages(sieve_resume_reader(project, "m", server$url, "OTHER_KEY", TRUE))
  expect_equal(left$n_documents, 0)
  sieve_add_labels(project, stats::setNames(!said$relevant[1], said$doc_id[1]))
  expect_equal(sieve_reader_disagreements(project)$doc_id, said$doc_id[1])
  expect_equal(nrow(sieve_readers(sieve_remove_reader(project, "m"))), 0)

  few <- news[c(which(news$label)[1:5], which(!news$label)[1:5]), ]
  results <- suppressMessages(sieve_compare(few, list(model), description = "Floods."))
  expect_equal(as.data.frame(results)$n_calls, 10)
  expect_input_error(sieve_language_model("m", "localhost"), "`url` must be the server's address")
})
