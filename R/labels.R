#' Label a project's documents
#'
#' Ask for a batch, read it, and hand the labels back, until `sieve_stop_signal()` says to stop or
#' your time is up. To read in a spreadsheet, use `sieve_write_sheet()`; in the browser,
#' [sieve_explore()]. Every label is on disk before its call returns.
#'
#' @param project A project from [sieve_project()].
#' @param n The number of documents.
#' @param coder The coder's name. Named coders get different batches.
#' @param strategy `"uncertainty"`, `"most-likely"` or `"random"`. By default, the project's.
#' @param wait Wait for sentence vectors, or else go by words until [sieve_embed()] has made them.
#' @return
#' * `sieve_next_batch()`: `doc_id` and `text`.
#' * `sieve_labels()`: the standing labels, with `doc_id`, `label`, `unsure` (where `label` is
#'   `NA`), `coder`, `note` and how each came about.
#' * `sieve_stop_signal()`: one row, with `stop` and a `message` that says why.
#' * `sieve_undo()`: the ids whose labels the coder's last call gave, which are now withdrawn.
#' * `sieve_add_labels()`: the project, and `sieve_write_sheet()` the path, invisibly.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none")
#'
#' batch <- sieve_next_batch(project, 20)
#' batch$label <- news$label[match(batch$doc_id, news$doc_id)] # in place of reading them
#' project |>
#'   sieve_add_labels(batch, coder = "ab") |>
#'   sieve_add_labels(c("17" = "unsure"), coder = "ab") |>
#'   sieve_labels() |>
#'   tail(3)
#' sieve_undo(project, "ab")
#' sieve_stop_signal(project)
#' @export
sieve_next_batch <- function(project, n = 25, coder = "", strategy = NULL, wait = TRUE) {
  batch <- in_project(project, "next_batch", n = n, coder = coder, strategy = strategy, wait = wait)
  as_batch(batch, project, coder)
}

# So that a sheet of the batch knows whose it is, and its subjects and codebook.
as_batch <- function(batch, project, coder = "") {
  structure(batch, coder = if (nzchar(coder)) coder, sheet = in_project(project, "_sheet_layout"))
}

#' @rdname sieve_next_batch
#' @param labels A data frame, quanteda corpus or file with ids and labels, and perhaps `note` and
#'   `coder`; or a vector of labels named by id. A label is `TRUE`, `FALSE` or `"unsure"`, or 1, 0,
#'   yes, no and the like. `NA` leaves a document as it was. If a row cannot be read, nothing is
#'   stored. For [several subjects][sieve_subjects], give a data frame with a column for each, or
#'   a list named by id of those that apply. The answers to a [question][sieve_add_question] go in
#'   a column of its name.
#' @param answered_by `"people"`, to vouch for labels that come in bulk. A `"model"`'s answers are
#'   refused: they go to [sieve_add_predictions()].
#' @param note For the rows that have none of their own.
#' @param id,label The columns of ids and of labels.
#' @export
sieve_add_labels <- function(project, labels, coder = "", note = "", id = "doc_id",
                             label = "label", answered_by = NULL) {
  store_labels(project, "add_labels", labels, coder, note, id, label, answered_by)
}

store_labels <- function(project, how, labels, coder, note, id, label, answered_by = NULL) {
  in_project(
    project, how, as_answers(labels, "labels", id, label),
    coder = coder, note = note, id = id, label = label, answered_by = answered_by
  )
  invisible(project)
}

as_answers <- function(labels, argument, id, label) {
  answers <- by_document(labels, argument, id, label)
  if (is.data.frame(answers) && is.logical(answers[["unsure"]])) { # as sieve_labels() gives them
    answers[[label]] <- ifelse(answers$unsure %in% TRUE, "unsure", as.character(answers[[label]]))
    answers$unsure <- NULL
  }
  if (is.data.frame(answers) && is.list(answers[[label]])) {
    answers[[label]] <- vapply(answers[[label]], as_answer, "")
  }
  answers
}

# One label, or the subjects that apply.
as_answer <- function(x) {
  if (length(x) == 1) as.character(x) else if (length(x)) toString(x) else "none"
}

# A file's name, or a data frame of values by document.
by_document <- function(x, argument, id, column) {
  if (is.data.frame(x) || inherits(x, "corpus")) {
    return(as_table(x))
  }
  if (!is.null(names(x))) {
    values <- if (is.list(x)) vapply(x, as_answer, "") else x
    return(stats::setNames(data.frame(names(x), unname(values)), c(id, column)))
  }
  if (!is_string(x)) {
    abort(
      "input", "`", argument, "` must say which documents it is about. Give a data frame with ",
      "doc_id, a vector named by id, or a file."
    )
  }
  full_path(x, argument)
}

#' @rdname sieve_next_batch
#' @param batch What `sieve_next_batch()` or [sieve_draw_audit()] returned.
#' @param path A new XLSX or CSV file. Once it is filled in, give its name to `sieve_add_labels()`.
#'   An HTML file is a [packet][sieve_hand_out], which needs a `coder`.
#' @export
sieve_write_sheet <- function(batch, path, coder = "", project = NULL) {
  if (!is.data.frame(batch) || !all(c("doc_id", "text") %in% names(batch))) {
    abort("input", "`batch` must have doc_id and text, as from sieve_next_batch().")
  }
  shown <- batch[intersect(c("doc_id", "text", "subject", "questions"), names(batch))]
  path <- full_path(path, "path")
  coder <- if (identical(coder, "")) attr(batch, "coder") %||% "" else coder
  sheet <- if (is.null(project)) attr(batch, "sheet") else in_project(project, "_sheet_layout")
  if (grepl("[.]html?$", path, ignore.case = TRUE)) {
    return(invisible(write_packet(batch, path, coder, sheet)))
  }
  invisible(python(
    "project.labelling.sheets:write_sheet", shown, path,
    coder = coder, subjects = as.list(sheet$subjects), stamp = sheet$stamp %||% "",
    awaited = sheet$awaited, questions = if (length(sheet$questions)) sheet$questions
  ))
}

#' @rdname sieve_next_batch
#' @export
sieve_labels <- function(project) {
  python("rhost.objects:labels", live_project(project))
}

#' @rdname sieve_next_batch
#' @export
sieve_undo <- function(project, coder = "") {
  in_project(project, "undo", coder = coder)
}

#' @rdname sieve_next_batch
#' @param recall_target The recall to test for, when reading with `strategy = "most-likely"`.
#' @export
sieve_stop_signal <- function(project, recall_target = 0.95) {
  as.data.frame(in_project(project, "stop_signal", recall_target = recall_target))
}

#' Compare and settle coders' labels
#'
#' A document on which coders differ counts as unlabelled until it is settled. `overlap` in
#' [sieve_project()] sends a share of the documents to a second coder.
#'
#' @inheritParams sieve_next_batch
#' @param coder Who settles.
#' @param by `"pair"` or `"round"`, for a row each. Without it, the figure for a paper, from
#'   documents that chance chose for a second coder.
#' @param question A [follow-up question][sieve_add_question], in place of relevance.
#' @return `sieve_agreement()` gives Krippendorff's `alpha`, its 95% interval `low` to `high`, and
#'   `n_documents`. The paper's figure says which `documents` those are. If none was chosen
#'   `at_random`, they are all that several coders labelled.
#'   `sieve_disagreements()` gives `doc_id`, `text` and who says what. `sieve_settle()` gives the
#'   project, invisibly.
#' @examples
#' project <- c("Oil rose.", "Wheat fell.", "Palm oil fell.") |>
#'   sieve_project(tempfile(), encoder = "none") |>
#'   sieve_add_labels(c("1" = TRUE, "2" = FALSE, "3" = TRUE), coder = "ab") |>
#'   sieve_add_labels(c("1" = TRUE, "2" = FALSE, "3" = FALSE), coder = "cd")
#' sieve_agreement(project)
#' sieve_disagreements(project)
#' sieve_settle(project, c("3" = FALSE))
#' @export
sieve_agreement <- function(project, by = NULL, question = NULL) {
  as.data.frame(in_project(project, "agreement", by = by, question = question))
}

#' @rdname sieve_agreement
#' @export
sieve_disagreements <- function(project) {
  as_batch(in_project(project, "disagreements"), project)
}

#' @rdname sieve_agreement
#' @export
sieve_settle <- function(project, labels, coder = "", note = "", id = "doc_id", label = "label") {
  store_labels(project, "settle", labels, coder, note, id, label)
}
