#' Ask a language model
#'
#' `sieve_language_model()` names a model on a server that speaks OpenAI's chat protocol, such as
#' Ollama, llama.cpp, vLLM or a hosted service, and contacts nobody. `sieve_ask()` has it read the
#' documents on which the learner is least sure. Each answer is stored as it arrives, and the same
#' call goes on where it stopped. So does `sieve_resume_reader()`, which needs only the server,
#' since the project keeps the rest of the request. [sieve_compare()] takes such a model among its
#' `methods`.
#'
#' @param project A project from [sieve_project()].
#' @param model For `sieve_language_model()`, its name on the server. For `sieve_ask()`, what
#'   `sieve_language_model()` gave.
#' @param url The server. Texts go nowhere else.
#' @param key_variable The name of the environment variable that holds the server's key. Without
#'   it, no key is sent.
#' @param prompt The instructions, in which `{codebook}` stands for the subject's codebook.
#' @param examples How many labelled documents to show it. They are never from an audit.
#' @param ... Further options: `context` (the tokens to send at once), `max_tokens` (the cap on a
#'   reply, thinking included), `concurrency`, `timeout`, `retries`, and `options`, a list of
#'   further fields of the request.
#' @param reader A reader's name.
#' @param n How many documents it is to have read in all, or `"all"`.
#' @param name The reader's name. By default the model's, with a number for each further prompt.
#' @param preview Send nothing, and give the prompt and the size of the work.
#' @param retry Ask again where it refused, broke the format or reached the cap.
#' @return `sieve_ask()` and `sieve_resume_reader()` give the project, invisibly; or with `preview`,
#'   a list of `reader`, `n_documents`, `n_calls`, `n_tokens` and `prompt`.
#' @examples
#' project <- sieve_project(
#'   c("Oil rose.", "Wheat fell."), tempfile(), "oil",
#'   description = "News on crude oil.", encoder = "none"
#' )
#' model <- sieve_language_model("llama3.2", "http://localhost:11434/v1")
#' cat(sieve_ask(project, model, preview = TRUE)$prompt)
#' @export
sieve_ask <- function(project, model, n = 1000, name = NULL, preview = FALSE, retry = FALSE) {
  check_class(model, "docsieve_language_model", "model", "sieve_language_model()")
  done <- in_project(
    project, "ask", as_reader(model),
    n = if (identical(n, Inf)) "all" else n, name = name, preview = preview, retry = retry
  )
  if (preview) done else invisible(project)
}

#' @rdname sieve_ask
#' @export
sieve_resume_reader <- function(project, reader, url, key_variable = NULL, preview = FALSE,
                                retry = FALSE) {
  pass_on_key(key_variable)
  done <- in_project(
    project, "resume_reader",
    reader = reader, url = url, key_variable = key_variable, preview = preview, retry = retry
  )
  if (preview) done else invisible(project)
}

#' @rdname sieve_ask
#' @export
sieve_language_model <- function(model, url, key_variable = NULL, prompt = NULL, examples = 0,
                                 ...) {
  settings <- named_options(
    model = model, url = url, key_variable = key_variable, prompt = prompt, examples = examples, ...
  )
  settings$prompt <- python_method(do.call(python, c("LanguageModel", settings)), "prompt")
  structure(settings, class = "docsieve_language_model")
}

#' @export
print.docsieve_language_model <- function(x, ...) {
  cat("The language model ", x$model, " at ", x$url, ".\n", sep = "")
  invisible(x)
}

# Python's model.
as_reader <- function(model) {
  reader <- do.call(python, c("LanguageModel", unclass(model)))
  pass_on_key(model$key_variable)
  reader
}

# Python keeps the environment as it was at its start.
pass_on_key <- function(variable) {
  if (is.character(variable) && length(variable) == 1 && nzchar(Sys.getenv(variable))) {
    key <- stats::setNames(list(Sys.getenv(variable)), variable)
    python_module("docsieve") # starts Python
    reticulate::import("os", convert = FALSE)$environ$update(key)
  }
}

# The methods of a comparison, with any language models among them as Python's.
with_readers <- function(methods) {
  if (inherits(methods, "docsieve_language_model")) {
    return(as_reader(methods))
  }
  if (is.list(methods)) lapply(methods, with_readers) else methods
}

#' Store a model's answers
#'
#' Only people's answers are labels. A model's are predictions: they are hints for the learner and
#' sharpen the next audit, and once they cover every document they are a retrieval.
#'
#' @param project A project from [sieve_project()].
#' @param predictions A data frame or file with `doc_id`, `relevant`, and perhaps `score` and a
#'   column for each question; or a logical vector named by id. They may be for some or all
#'   documents, and `NA` is no answer.
#' @param name Whose predictions they are. By default the file's name, with a number if that stands
#'   for other answers.
#' @return `sieve_add_predictions()` gives the project, invisibly. `sieve_predictions()` gives
#'   `reader`, `doc_id`, `relevant`, `score` and the version of the `codebook`.
#' @examples
#' project <- sieve_project(c("Oil rose.", "Wheat fell."), tempfile(), "oil", encoder = "none") |>
#'   sieve_add_predictions(c("1" = TRUE), "my-model")
#' sieve_predictions(project)
#' @export
sieve_add_predictions <- function(project, predictions, name = NULL) {
  answers <- by_document(predictions, "predictions", "doc_id", "relevant")
  in_project(project, "add_predictions", answers, name = name)
  invisible(project)
}

#' @rdname sieve_add_predictions
#' @export
sieve_predictions <- function(project) {
  in_project(project, "predictions")
}

#' Hold readers to account
#'
#' A reader is a model whose answers came from [sieve_ask()] or [sieve_add_predictions()].
#'
#' @inheritParams sieve_prevalence
#' @param reader A reader's name.
#' @param name The retrieval's name, by default the reader's, with ` + learner` if the learner
#'   decides on any document.
#' @return
#' * `sieve_readers()`: a row per reader, with its counts, the tokens used and its prompt.
#' * `sieve_reader_disagreements()`: the labelled documents on which a reader says the opposite.
#' * `sieve_side_by_side()`: a row per retrieval and reader, with its recall, precision and F1, and
#'   the finding `as_retrieved` and corrected. The finding is a contrast, or without `by` the
#'   relevant share of the corpus.
#' * `sieve_retrieve_by_reader()`: freezes a reader's answers, with the learner deciding where it
#'   has given none, and gives `doc_id`, `score` and `relevant`.
#' * `sieve_remove_reader()`: deletes a reader's answers for good, and its retrievals unless an
#'   audit rests on them. It gives the project, invisibly.
#' @examples
#' project <- sieve_project(c("Oil rose.", "Wheat fell."), tempfile(), "oil", encoder = "none") |>
#'   sieve_add_predictions(c("1" = TRUE, "2" = TRUE), "my-model") |>
#'   sieve_add_labels(c("2" = FALSE))
#' sieve_readers(project)
#' sieve_reader_disagreements(project)
#' @export
sieve_readers <- function(project) {
  in_project(project, "readers")
}

#' @rdname sieve_readers
#' @export
sieve_reader_disagreements <- function(project, reader = NULL) {
  in_project(project, "reader_disagreements", reader = reader)
}

#' @rdname sieve_readers
#' @export
sieve_retrieve_by_reader <- function(project, reader, name = NULL) {
  in_project(project, "retrieve_by_reader", reader = reader, name = name)
}

#' @rdname sieve_readers
#' @export
sieve_remove_reader <- function(project, reader) {
  in_project(project, "remove_reader", reader = reader)
  invisible(project)
}

#' @rdname sieve_readers
#' @export
sieve_side_by_side <- function(project, by = NULL, first = NULL, second = NULL, at = NULL,
                               date_order = NULL) {
  in_audit(
    project, "side_by_side",
    by = by, first = first, second = second, at = at, date_order = date_order
  )
}
