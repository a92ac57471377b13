test_that("Python's errors arrive with a class, in R's words", {
  expect_input_error(sieve_keywords(news, "a", text = "body"), 'no column "body"')
  expect_input_error(sieve_keywords(news, "a", text = "body"), "Name one with `text`.")
  expect_input_error(sieve_estimate(new_news_project()), "Draw one with sieve_draw_audit().")
  expect_error(sieve_open(tempfile()), "made by sieve_compare", class = "docsieve_study_error")
  taken <- new_news_project()$folder
  expect_error(sieve_project(news, taken, "a", encoder = "none"), "Open it with sieve_open")
  error <- expect_error(sieve_keywords("a", "True AND (b="), class = "docsieve_query_error")
  expect_s3_class(error, "docsieve_input_error")
  expect_equal(error$position, 10)
  expect_match(conditionMessage(error), "True AND (b=", fixed = TRUE)
})

test_that("a condition has a kind and fields, and keeps the user's words", {
  error <- expect_error(sieve_keywords(news, "a", text = "id=True"), 'no column "id=True"')
  expect_equal(error$kind, "no_column")
  expect_equal(error$fields$column, "id=True")
  expect_contains(error$fields$columns, "text")
  expect_equal(expect_error(sieve_keywords(1:3, "a"))$kind, "InputError")
  expect_error(sieve_explore(withr::local_tempdir()), class = "docsieve_study_error")
})

test_that("a missing extra is mended in R's way", {
  hub <- python_module("docsieve.features.vectors.hub")
  has_torch <- reticulate::py_get_attr(hub, "has_torch")
  withr::defer(reticulate::py_set_attr(hub, "has_torch", has_torch))
  reticulate::py_set_attr(hub, "has_torch", reticulate::py_eval("lambda: False", convert = FALSE))
  error <- expect_error(
    python("features.vectors.hub:require_torch", "BERT", 'Or use {encoder="none"}.'),
    'BERT needs torch and transformers. Or use encoder = "none".',
    class = "docsieve_missing_dependency_error"
  )
  expect_equal(error$kind, "missing_extra")
  expect_no_match(conditionMessage(error), "clone")
})

test_that("notes arrive in R's words", {
  note <- python("messages:Message", "Odd.", "Use {overwrite=True} or {random_state=}.")
  expect_identical(note, "Odd. Use overwrite = TRUE or `seed`.")
})

test_that("bad arguments are named", {
  project <- new_news_project()
  expect_input_error(sieve_next_batch(project, "ten"), "`n` must be a whole number")
  expect_input_error(sieve_next_batch(project, 2.5), "`n` must be a whole number")
  expect_input_error(sieve_next_batch(project, coder = c("a", "b")), "`coder` must be one string")
  expect_input_error(sieve_next_batch(project, NA), "`n` cannot be or hold NA")
  expect_input_error(sieve_next_batch(news), "`project` must come from sieve_project()")
  expect_input_error(sieve_svm(news, oversampel = 2), "Did you mean `oversample`?")
  expect_input_error(sieve_compare(news, fold = 2), 'Did you mean "folds"?')
  expect_input_error(sieve_keywords(news, c("a", NA)), "`keywords` cannot be or hold NA")
  expect_input_error(sieve_keywords(news, NULL), "`keywords` needs a value")
  expect_input_error(sieve_svm(news, "label", 5), "need their names")
  expect_input_error(predict(sieve_keywords("a", "a"), new_data = "b"), "as `newdata`")
  expect_input_error(sieve_keywords(1:3, "a"), "`x` must be a data frame")
  expect_input_error(sieve_svm(news, label = c(TRUE, FALSE)), "each of the 600 documents")
  expect_input_error(sieve_add_labels(project, c(TRUE, FALSE)), "which documents it is about")
})

test_that("a handler may leave at a progress message", {
  run <- function() sieve_compare(news, "keywords", n_lists = 2)
  expect_match(tryCatch(run(), message = conditionMessage), "600 documents")
  strict <- function() withCallingHandlers(run(), message = function(message) stop("enough"))
  expect_equal(tryCatch(strict(), error = conditionMessage), "enough")
  expect_equal(nrow(as.data.frame(suppressMessages(run()))), 2)
})

test_that("progress is messages, and an interrupt keeps the finished work", {
  folder <- tempfile()
  run <- function(out) {
    sieve_compare(news, "svm-active", folds = 8, first_labels = 100, max_labels = 300, out = out)
  }
  after_one_fold <- function(message) {
    if (startsWith(conditionMessage(message), "[1/8]")) tools::pskill(Sys.getpid(), tools::SIGINT)
    invokeRestart("muffleMessage")
  }
  outcome <- tryCatch(withCallingHandlers(run(folder), message = after_one_fold), interrupt = class)
  expect_contains(outcome, "interrupt")
  expect_match(sieve_open(folder)$notes, "Unfinished", all = FALSE)
  said <- capture_messages(resumed <- run(folder))
  expect_match(said, "1 of 8 units are already stored", all = FALSE)
  expect_equal(as.data.frame(resumed), as.data.frame(suppressMessages(run(NULL))))
})

test_that("an interrupt as Python enters or leaves R stops the work, and does not crash R", {
  printed <- in_new_session({
    enter_r <- getFromNamespace("call_r_function", "reticulate")
    moment <- NULL
    press_at <- function(now) {
      if (identical(moment, now)) {
        moment <<- NULL
        tools::pskill(Sys.getpid(), tools::SIGINT)
        for (i in 1:10000) identity(i)
      }
    }
    utils::assignInNamespace("call_r_function", ns = "reticulate", function(...) {
      press_at("entering")
      on.exit(press_at("leaving"))
      enter_r(...)
    })
    news <- head(sieve_dataset("synthetic"), 600)
    # Python enters R first for its imports, and then only for messages.
    for (when in c("entering", "leaving", "never", "entering", "leaving", "never")) {
      moment <- when
      outcome <- tryCatch(sieve_compare(news, "keywords", n_lists = 2), interrupt = identity)
      cat(inherits(outcome, "interrupt"), "")
    }
  })
  expect_equal(printed, "TRUE TRUE FALSE TRUE TRUE FALSE ")
})
