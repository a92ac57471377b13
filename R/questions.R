#' Ask follow-up questions of the relevant documents
#'
#' A coder who calls a document relevant is then asked its stance, its frame or whatever else you
#' need. Give the answers to [sieve_add_labels()] in a column of the question's name. Documents
#' that were read before the question come from [sieve_audit_batch()], in random order, once the
#' audit is finished. Call this again with the same name to word a question anew.
#'
#' @param project A project, or one of its [subjects][sieve_subject].
#' @param name The question's name, which heads its column.
#' @param answers Two or more answers, or a factor whose levels they are. `"cannot tell"` is always
#'   allowed too.
#' @param ordered Whether the answers run from low to high. By default they do not, unless they are
#'   an ordered factor.
#' @param description The question as coders are shown it, with its rules.
#' @return The project, invisibly.
#' @examples
#' project <- c("Oil rose.", "Wheat fell.", "Oil fell.") |>
#'   sieve_project(tempfile(), "oil", encoder = "none") |>
#'   sieve_add_question("price", c("down", "flat", "up"), ordered = TRUE)
#' read <- data.frame(doc_id = 1:3, label = c(TRUE, FALSE, TRUE), price = c("up", NA, "down"))
#' sieve_add_labels(project, read)
#' sieve_labels(project)[c("doc_id", "label", "price")]
#' @export
sieve_add_question <- function(project, name, answers = NULL, ordered = NULL, description = NULL) {
  if (is.factor(answers)) {
    ordered <- ordered %||% is.ordered(answers)
    answers <- levels(answers)
  }
  in_project(
    project, "add_question",
    name = name, answers = answers, ordered = ordered, description = description
  )
  invisible(project)
}
