#' Audit a project's retrievals
#'
#' An audit is a stratified random sample, labelled blind, from which the recall and precision of
#' every frozen retrieval are estimated. Draw it after the labelling, and answer it with
#' [sieve_add_labels()]. Then have the answers checked: see [sieve_reread_batch()]. A new audit
#' first freezes the learner, and the bare query as `keywords-alone`, as they are now.
#'
#' @inheritParams sieve_next_batch
#' @param project A project. The functions that read an audit take its latest, or else one from
#'   [sieve_audit()]. While the latest is unfinished, results are those of the last finished one.
#' @param n The number of documents. Drawing again extends the audit by that many. With the same `n`
#'   and `seed` while documents are unanswered, it only returns those. 0 only names an adjudicator.
#' @param seed The same seed gives the same draw, in R and in Python. Without one, [set.seed()]
#'   decides.
#' @param new Start another audit, in place of extending the latest.
#' @param contrast The arguments of [sieve_contrast()] as a list, to draw where it gains most.
#' @param adjudicator The coder whose answers count as true. Without one, those of the coders'
#'   majority do, or those of the only coder. See [sieve_standard()].
#' @param question A [question][sieve_add_question]'s name, to draw mostly among the documents that
#'   are likely to be relevant, of which alone it is asked.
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
sieve_draw_audit <- function(project, n = 400, seed = 0, new = FALSE, contrast = NULL,
                             adjudicator = NULL, question = NULL) {
  if (missing(seed)) seed <- seed_for_draw(project, n, new)
  batch <- in_project(
    project, "draw_audit",
    n = n, seed = seed, new = new, contrast = contrast, adjudicator = adjudicator,
    question = question
  )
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
#' @param period For dates, `"day"`, `"week"`, `"month"` or `"quarter"` in place of years, if that
#'   makes 20 groups at most.
#' @export
sieve_selection_bias <- function(project, by, retrieval = "learner", date_order = NULL,
                                 period = NULL) {
  if (!is_string(by)) {
    abort("input", "`by` must name one column.")
  }
  bias <- in_audit(
    project, "selection_bias", by,
    retrieval = retrieval, period = period, date_order = date_order
  )
  with_class(bias, "docsieve_bias")
}

#' Check an audit's answers, and read it closely
#'
#' Coders make mistakes. So once an audit is answered, a second random sample is drawn, of its
#' answers and of the training labels, and is read again blind. Every estimate corrects for the
#' errors that this check finds. What counts as true is the standard: the answer of the adjudicator
#' named in [sieve_draw_audit()], else the coders' majority, else the only coder's considered one.
#'
#' @inheritParams sieve_draw_audit
#' @param number The audit's number, from 1. By default the latest.
#' @param n The most documents to give.
#' @param coder Who reads. An adjudicator gets the whole check. Without one, the audit's coders
#'   share it, and each gets documents that they have not read. A new name joins them.
#' @param alone Give the other coders' share too, as when they have left.
#' @return
#' * `sieve_reread_batch()`: `doc_id` and `text`. Answer them with [sieve_add_labels()], and ask
#'   again until none is left, which takes two rounds at most.
#' * `sieve_standard()`: a list of its `kind` (`"adjudicator"`, `"majority"` or `"coder"`), the
#'   `adjudicator` or `NA`, the `coders`, whether it is one person's and so `unchecked`, and all
#'   that `in_words`.
#' * `sieve_slips()`: `n_reread`, `n_due`, and the share of first readings that the standard would
#'   reverse, as an `estimate` with a 95% interval.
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
#' sieve_add_labels(project, read(sieve_draw_audit(project, 100, adjudicator = "cd")), "ab")
#'
#' while (nrow(batch <- sieve_reread_batch(project, coder = "cd"))) {
#'   sieve_add_labels(project, read(batch), "cd")
#' }
#' sieve_standard(project)$in_words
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
sieve_standard <- function(project) {
  standard <- in_audit(project, "standard")
  standard$adjudicator[!nzchar(standard$adjudicator)] <- NA
  standard$coders <- as.character(standard$coders)
  standard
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
  found <- python_method(in_project(project, "audit", number = number), "number")
  audit <- list(project = project, number = found, by_number = !is.null(number))
  structure(audit, class = "docsieve_audit")
}

#' @export
print.docsieve_audit <- function(x, ...) {
  write_lines(c(paste("Audit", x$number, "of", x$project$folder), unlist(in_audit(x, "notes"))))
  invisible(x)
}

project_of <- function(x) {
  if (inherits(x, "docsieve_audit")) x$project else x
}

# This audit, or this project's latest. Only one that was asked for by number, or is no longer the
# latest, gives its own results while it is unfinished.
live_audit <- function(x) {
  latest <- in_project(project_of(x), "audit")
  is_own <- inherits(x, "docsieve_audit") &&
    (isTRUE(x$by_number) || x$number != python_method(latest, "number"))
  if (is_own) in_project(x$project, "audit", number = x$number) else latest
}

in_audit <- function(.x, .name, ...) {
  python_method(live_audit(.x), .name, ...)
}
