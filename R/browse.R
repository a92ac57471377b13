#' Look through the documents, and check labels
#'
#' `sieve_browse()` searches and filters the corpus. `sieve_review()` gives the labels that deserve
#' a second look. Answer either with `sieve_correct()`: its labels are final, teach the learner,
#' and never count as a random sample. Documents that an audit has drawn cannot be corrected, and
#' are left out of `sieve_browse()` until that audit is finished.
#'
#' @inheritParams sieve_next_batch
#' @param query Keywords or a query, as in [sieve_keywords()].
#' @param where A list named by metadata column: a value, several values, a range such as
#'   `"2001..2005"`, or limits such as `c(">2002-03-20", "<=2003")`.
#' @param min_score,max_score Bounds on the learner's probability.
#' @param label For `sieve_browse()`: `"relevant"`, `"irrelevant"`, `"unsure"` or `"none"`. For
#'   `sieve_correct()`: the column of labels.
#' @param coder For `sieve_browse()`: whose documents to show. For `sieve_correct()`: who corrects.
#' @param found_by `"learner"`, `"keywords"`, `"learner-only"`, `"keywords-only"`, `"both"` or
#'   `"neither"`.
#' @return `sieve_browse()` gives `doc_id`, `text`, the learner's `score`, whether the `learner` and
#'   the `keywords` retrieve it, its `label`, `labelled_by`, whether it was `audited`, and the
#'   metadata. `sieve_review()` gives `doc_id`, `text`, `reason`, `label`, `doubt` (the learner's
#'   probability of the other answer), `labelled_by` and `note`. `sieve_correct()` gives the
#'   project, invisibly.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none")
#' batch <- sieve_next_batch(project, 40)
#' batch$label <- news$label[match(batch$doc_id, news$doc_id)] # in place of reading them
#' sieve_add_labels(project, batch)
#'
#' nrow(sieve_browse(project, "levee", where = list(year = "2015..2018")))
#' doubtful <- sieve_review(project, 3)
#' doubtful[c("doc_id", "label", "doubt")]
#' sieve_correct(project, doubtful[c("doc_id", "label")]) # confirms them
#' @export
sieve_browse <- function(project, query = NULL, where = NULL, min_score = NULL, max_score = NULL,
                         label = NULL, coder = NULL, found_by = NULL) {
  found <- in_project(
    project, "browse", as_keywords(query),
    where = if (length(where)) lapply(where, as.character), min_score = min_score,
    max_score = max_score, label = label, coder = coder, found_by = found_by
  )
  as_batch(found, project)
}

#' @rdname sieve_browse
#' @param n The most to give, or `NULL` for all.
#' @param reason Only those for this reason. In order, they are `"codebook"` (given before its
#'   meaning changed), `"disputed"`, `"unsure"`, `"note"` and `"doubtful"` (all others, the most
#'   doubted first).
#' @export
sieve_review <- function(project, n = 25, reason = NULL) {
  as_batch(in_project(project, "review", n = n %||% .Machine$integer.max, reason = reason), project)
}

#' @rdname sieve_browse
#' @param id The column of ids in `labels`.
#' @export
sieve_correct <- function(project, labels, coder = "", note = "", id = "doc_id", label = "label") {
  store_labels(project, "correct", labels, coder, note, id, label)
}
