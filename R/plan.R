#' Plan the reading that a difference needs
#'
#' How much reading it takes to find a difference between two groups four times in five, beside
#' what coding documents at random would take. A message says so if that would do as well.
#'
#' Without a project, the plan is for a typical learner after 300 labels, and a coder who seldom
#' errs. With one, it goes by the project's own learner, and counts only the reading still to do.
#'
#' @param project A project. Before any label, give `n_documents` and `share` in its place.
#' @param difference The smallest difference in the share that matters, such as 0.02 for two points.
#' @param contrast With a project, the arguments of [sieve_contrast()] as a list. Without it, the
#'   groups are two equal halves.
#' @param n_documents The size of the corpus.
#' @param share Your guess at the share of it that is relevant, such as 0.04.
#' @param first_group Without a project, the share of the documents in the first group; by default
#'   a half.
#' @param seconds The time that one reading takes.
#' @param adjudicator Whether an adjudicator will check the answers, which takes a larger check.
#' @return For the `method` docsieve and for random coding: the `labels`, `audit` documents and
#'   `checks`, and their sum in `readings` and `hours`. Give `audit` to [sieve_draw_audit()], with
#'   the same contrast.
#' @examples
#' sieve_plan(n_documents = 5000, share = 0.04, difference = 0.04)
#' @export
sieve_plan <- function(project = NULL, difference = NULL, contrast = NULL, n_documents = NULL,
                       share = NULL, first_group = NULL, seconds = 20, adjudicator = FALSE) {
  guesses <- list(n_documents = n_documents, share = share, first_group = first_group)
  shared <- list(difference = difference, seconds = seconds, adjudicator = adjudicator)
  if (is.null(project)) {
    if (!is.null(contrast)) {
      abort("input", "`contrast` needs a project. Without one, give `first_group`.")
    }
    return(do.call(python, c("plan", guesses, shared)))
  }
  if (!inherits(project, "docsieve_project") || length(unlist(guesses))) {
    abort(
      "input", "Give either a project, or a guess by name, as in ",
      "sieve_plan(n_documents = 50000, share = 0.04, difference = 0.02)."
    )
  }
  do.call(in_project, c(list(project, "plan", contrast = contrast), shared))
}
