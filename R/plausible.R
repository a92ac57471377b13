#' Plausible values, for a model of your own
#'
#' Draws of what is relevant, from the model that gives every other estimate. Fit your model to each
#' draw, and pool the fits by Rubin's rules, as with any multiple imputation.
#'
#' @inheritParams sieve_prevalence
#' @param n The number of draws.
#' @param by Every column that your model groups or predicts by. One that is left out here has its
#'   effect pulled towards zero.
#' @param documents Give a row for each document, and not for each group. So it is without `by`.
#' @param question Draw the relevant documents' answers to this question too.
#' @return For each `draw` and group: the `by` columns, `n_documents`, `n_relevant` and `share`. Or
#'   for each `draw` and `doc_id`, whether it is `relevant`. With a question, a document has its
#'   `answer`, and a group has a row for each `answer`, with its number `n` and its `share`.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ], answered_by = "people")
#' audit <- sieve_draw_audit(project, 150)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' values <- sieve_plausible_values(project, 20, by = c("outlet", "year"))
#' fits <- lapply(split(values, values$draw), function(one) lm(share ~ outlet + year, one))
#' estimates <- sapply(fits, coef)
#' within <- rowMeans(sapply(fits, function(fit) diag(vcov(fit))))
#' between <- apply(estimates, 1, var)
#' cbind(estimate = rowMeans(estimates), se = sqrt(within + (1 + 1 / 20) * between))
#' @export
sieve_plausible_values <- function(project, n = 20, by = NULL, period = NULL, date_order = NULL,
                                   documents = FALSE, question = NULL) {
  in_audit(
    project, "plausible_values",
    n = n, by = by, period = period, date_order = date_order, documents = documents,
    question = question
  )
}
