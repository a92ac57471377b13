#' Prevalence, trends and contrasts
#'
#' The share of relevant documents in each group or period, and the difference between two,
#' corrected by the audit for what the retrieval and the coders got wrong. `low` to `high` is the
#' 95% interval to report. For a model, use [sieve_regression()] or [sieve_plausible_values()]: one
#' that is fitted to the `estimate` column flattens an effect.
#'
#' @inheritParams sieve_selection_bias
#' @param by A column of the metadata. `sieve_prevalence()` also takes several, or none for the
#'   whole corpus.
#' @param weights The name of a column of survey weights.
#' @param interval `"design"` gives the far wider limits that assume nothing of the learner.
#' @param period `"day"`, `"week"`, `"month"`, `"quarter"` or `"year"`. For a column of dates, one
#'   that suits their range is chosen if none is given.
#' @param first,second The groups to contrast, or several for each. Without `second`, all others.
#' @param at A date, to contrast the time from then on with the time before.
#' @param question,answer To contrast this answer's share among the relevant documents instead, as
#'   in [sieve_answers()]. Without an `answer`, an ordered question's mean.
#' @return
#' * `sieve_prevalence()`: by `group`, its `n_documents` and `n_audited`; its share of relevant
#'   documents `as_retrieved` and as an `estimate`, with `se`, `low` and `high`; and the same as
#'   numbers of documents. A period is named by its first day. Documents without a value are the
#'   group `NA`. Several `by` columns also come one by one.
#' * `sieve_contrast()`: the share in `first` less that in `second`, with a `p_value` too.
#'   `blind_spot` is the number of further relevant documents on the lower side that would erase the
#'   difference, and `blind_spot_limit` the most for which the random sample alone leaves room.
#' * `sieve_sentence()`: a contrast or a regression in words for a paper, followed by whose
#'   judgement it rests on, and by whatever limits it, such as an unfinished audit.
#' * `sieve_contrast_widths()`: the width to expect of a contrast's interval, after drawing each
#'   number of documents as usual or for that contrast. Draw them with
#'   `sieve_draw_audit(project, n, contrast = list(by = "outlet", first = "coast"))`.
#'
#' The first two have an `autoplot()` method, and keep the notes that they show in the attribute
#' `notes`.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ], answered_by = "people")
#' audit <- sieve_draw_audit(project, 150)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' trend <- sieve_prevalence(project, "year", period = "year")
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(trend)
#' head(sieve_prevalence(project, c("outlet", "year"))[c("outlet", "year", "estimate", "se")])
#' sieve_sentence(sieve_contrast(project, "year", at = 2020), about = "floods")
#' @export
sieve_prevalence <- function(project, by = NULL, period = NULL, retrieval = "learner",
                             date_order = NULL, weights = NULL, interval = "model") {
  table <- in_audit(
    project, "prevalence",
    by = by, period = period, retrieval = retrieval, date_order = date_order,
    weights = weights, interval = interval
  )
  with_class(table, "docsieve_prevalence")
}

#' @rdname sieve_prevalence
#' @export
sieve_contrast <- function(project, by, first = NULL, second = NULL, at = NULL,
                           retrieval = "learner", date_order = NULL, weights = NULL,
                           interval = "model", question = NULL, answer = NULL) {
  table <- in_audit(
    project, "contrast",
    by = by, first = first, second = second, at = at, retrieval = retrieval,
    date_order = date_order, weights = weights, interval = interval,
    question = question, answer = if (!is.null(answer)) as.character(answer)
  )
  with_class(table, "docsieve_contrast")
}

#' @rdname sieve_prevalence
#' @param contrast What `sieve_contrast()`, [sieve_answers()] or [sieve_regression()] gave.
#' @param about The subject in your own words.
#' @export
sieve_sentence <- function(contrast, about = NULL) {
  python("sentence", result_table(contrast, "contrast"), about = about)
}

result_table <- function(result, argument) {
  check_class(result, c("data.frame", "docsieve_regression"), argument, "a call that gives results")
  if (is.data.frame(result)) result else as.data.frame(result)
}

#' @rdname sieve_prevalence
#' @param sizes Numbers of documents to consider drawing.
#' @param new Plan another audit, in place of extending the latest.
#' @export
sieve_contrast_widths <- function(project, by, first = NULL, second = NULL, at = NULL,
                                  sizes = c(200, 400, 800), date_order = NULL, new = FALSE) {
  contrast <- list(by = by, first = first, second = second, at = at, date_order = date_order)
  in_project(project, "contrast_widths", contrast = contrast, sizes = sizes, new = new)
}
