#' Audit a project's retrievals
#'
#' An audit is a stratified random sample, labelled blind, from which the recall and precision of
#' every frozen retrieval are estimated. Draw it after the labelling, and answer it with
#' [sieve_add_labels()]. Then read some answers again: see [sieve_reread_batch()]. A new audit
#' first freezes the learner, and the bare query as `keywords-alone`, as they are now.
#'
#' @inheritParams sieve_next_batch
#' @param project A project. The functions that read an audit take its latest, or else one from
#'   [sieve_audit()].
#' @param n The number of documents. Drawing again extends the audit by that many. With the same `n`
#'   and `seed` while documents are unanswered, it only returns those.
#' @param seed The same seed gives the same draw, in R and in Python. Without one, [set.seed()]
#'   decides.
#' @param new Start another audit, in place of extending the latest.
#' @param contrast The arguments of [sieve_contrast()] as a list, to draw where it gains most.
#' @return
#' * `sieve_audit_widths()`: the widths of the intervals to expect from each size of audit.
#' * `sieve_draw_audit()`, `sieve_audit_batch()`: `doc_id` and `text` of the documents to answer.
#' * `sieve_estimate()`: for each `retrieval` and `measure`, the `estimate` and a 95% interval from
#'   `low` to `high`. The measure `relevant` is the number of relevant documents in the corpus.
#' * `sieve_differences()`: paired differences, `first` less `second`.
#' * `sieve_missed()`: `doc_id` and `text` of the audit's relevant documents that a retrieval lacks.
#' * `sieve_selection_bias()`: by `group`, its recall, and its share of the relevant documents
#'   `as_retrieved` and corrected. For a numeric column, also the mean.
#'
#' Estimates and selection bias have an [autoplot][docsieve_plots] method.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ])
#'
#' audit <- sieve_draw_audit(project, 100)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ]) # in place of reading them
#' sieve_estimate(project)
#' sieve_missed(project, "keywords-alone")$doc_id
#' sieve_selection_bias(project, "outlet", "keywords-alone")
#' @export
sieve_draw_audit <- function(project, n = 400, seed = 0, new = FALSE, contrast = NULL) {
  if (missing(seed)) seed <- seed_for_draw(project, n, new)
  batch <- in_project(project, "draw_audit", n = n, seed = seed, new = new, contrast = contrast)
  as_batch(batch, project)
}

#' @rdname sieve_draw_audit
#' @param sizes Sizes of audit to consider.
#' @export
sieve_audit_widths <- function(project, sizes = c(200, 400, 800)) {
  in_project(project, "audit_widths", sizes = sizes)
}

#' @rdname sieve_draw_audit
#' @export
sieve_audit_batch <- function(project, n = NULL, coder = "") {
  as_batch(in_audit(project, "batch", n = n, coder = coder), project_of(project), coder)
}

#' @rdname sieve_draw_audit
#' @export
sieve_estimate <- function(project) {
  with_class(in_audit(project, "estimate"), "docsieve_estimates")
}

#' @rdname sieve_draw_audit
#' @export
sieve_differences <- function(project) {
  in_audit(project, "differences")
}

#' @rdname sieve_draw_audit
#' @export
sieve_missed <- function(project, retrieval = "learner") {
  in_audit(project, "missed", retrieval = retrieval)
}

#' @rdname sieve_draw_audit
#' @param by A column of the metadata, such as the outlet or the date.
#' @param retrieval The name of a frozen retrieval.
#' @param date_order `"dmy"`, `"mdy"` or `"ymd"`, for dates such as `01/02/2003`.
#' @export
sieve_selection_bias <- function(project, by, retrieval = "learner", date_order = NULL) {
  if (!is_string(by)) {
    abort("input", "`by` must name one column.")
  }
  bias <- in_audit(project, "selection_bias", by, retrieval = retrieval, date_order = date_order)
  with_class(bias, "docsieve_bias")
}

#' Reread an audit, and read it closely
#'
#' One wrong answer in a thinly sampled stratum can count for dozens of misses. So the answers that
#' carry much weight are read again, blind, mixed with a random share of the rest, and the majority
#' decides. That cures slips. It cannot cure an error that every reading repeats.
#'
#' @inheritParams sieve_draw_audit
#' @param number The audit's number, from 1. By default the latest.
#' @param n The most documents to give.
#' @param coder Who reads. A document that this coder has read is left to any other coder of the
#'   audit who has not.
#' @param alone Give those documents too, as when the other coders have left.
#' @return
#' * `sieve_reread_batch()`: `doc_id` and `text`. Answer them with [sieve_add_labels()], and ask
#'   again until none is left.
#' * `sieve_slips()`: `n_reread`, `n_due`, and the probability that one reading is wrong, as an
#'   `estimate` with a 95% interval.
#' * `sieve_recall_curve()`: for each `cutoff` on the learner's probability, `n_retrieved`, and
#'   `recall` and `precision` with intervals. It has an [autoplot][docsieve_plots] method. To choose
#'   a cutoff, use `sieve_retrieve(project, recall = 0.9)`.
#' * `sieve_audits()`: a row per audit. `sieve_audit()`: one of them, for these functions and for
#'   [sieve_estimate()] and its kin.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' read <- function(batch) news[news$doc_id %in% batch$doc_id, ] # in place of reading them
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ], answered_by = "people")
#' sieve_add_labels(project, read(sieve_draw_audit(project, 100)), "ab")
#'
#' while (nrow(batch <- sieve_reread_batch(project, coder = "cd"))) {
#'   sieve_add_labels(project, read(batch), "cd")
#' }
#' sieve_slips(project)
#' sieve_audits(project)
#' head(sieve_recall_curve(sieve_audit(project, 1)))
#' @export
sieve_reread_batch <- function(project, n = NULL, coder = "", alone = FALSE) {
  batch <- in_audit(project, "reread_batch", n = n, coder = coder, alone = alone)
  as_batch(batch, project_of(project), coder)
}

#' @rdname sieve_reread_batch
#' @export
sieve_slips <- function(project) {
  in_audit(project, "slips")
}

#' @rdname sieve_reread_batch
#' @export
sieve_recall_curve <- function(project) {
  with_class(in_audit(project, "recall_curve"), "docsieve_recall_curve")
}

#' @rdname sieve_reread_batch
#' @export
sieve_audits <- function(project) {
  in_project(project, "audits")
}

#' @rdname sieve_reread_batch
#' @export
sieve_audit <- function(project, number = NULL) {
  number <- python_method(in_project(project, "audit", number = number), "number")
  structure(list(project = project, number = number), class = "docsieve_audit")
}

#' @export
print.docsieve_audit <- function(x, ...) {
  write_lines(c(paste("Audit", x$number, "of", x$project$folder), unlist(in_audit(x, "notes"))))
  invisible(x)
}

project_of <- function(x) {
  if (inherits(x, "docsieve_audit")) x$project else x
}

# This audit, or this project's latest.
live_audit <- function(x) {
  in_project(project_of(x), "audit", number = if (inherits(x, "docsieve_audit")) x$number)
}

in_audit <- function(.x, .name, ...) {
  python_method(live_audit(.x), .name, ...)
}
