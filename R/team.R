#' Train and check a team of coders
#'
#' A packet is one HTML file that a coder opens in any browser, offline. It keeps their progress,
#' and saves a small file that you give to [sieve_add_labels()]. `sieve_hand_out()` writes one for
#' each coder, with their share of what is due: the audit, then its check, then open questions, or
#' else training. Whoever has a packet open gets the rest of it again.
#'
#' Gold documents have known answers. A packet of `sieve_practice_batch()` shows the right one, with
#' its reason, after each. Later packets hide one among every 20 documents. Neither kind of answer
#' counts towards an estimate, the learner or a paper's [alpha][sieve_agreement].
#'
#' @inheritParams sieve_next_batch
#' @param folder Where the packets go.
#' @param coders The team's names. Leave out one who has left, and the others get that share.
#' @param n The most for each coder. By default 50 in training, half of the gold in practice, and
#'   else their whole share.
#' @param practice Hand out gold documents.
#' @return
#' * `sieve_hand_out()`: each packet's `coder`, `task`, `n_documents` and `file`.
#' * `sieve_coders()`: each coder's `n_readings`, median `seconds`, and what is `owed`. Their
#'   `sensitivity` and `specificity` are those on the whole corpus, against the audit's
#'   [standard][sieve_standard], and need its check. `gold_sensitivity` and `gold_specificity` are
#'   against the gold. `drift` is the share wrong in the later half of their checked readings, less
#'   that in the earlier. Each has a 95% interval from `_low` to `_high`.
#' * `sieve_practice_batch()`: `doc_id` and `text`.
#' * `sieve_set_gold()`: the project, invisibly.
#' @examples
#' project <- c("Oil rose.", "Palm oil fell.", "Wheat fell.", "Crude fell.") |>
#'   sieve_project(tempfile(), "oil", encoder = "none") |>
#'   sieve_set_gold(data.frame(doc_id = 1:2, label = c(TRUE, FALSE), reason = c("Fuel", "Food")))
#' sieve_hand_out(project, tempfile(), c("ab", "cd"), practice = TRUE)
#' sieve_coders(project)[c("coder", "n_owed", "owed")]
#' @export
sieve_hand_out <- function(project, folder, coders, n = NULL, practice = FALSE) {
  in_project(
    project, "hand_out", full_path(folder, "folder"),
    coders = as.list(as.character(coders)), n = n, practice = practice
  )
}

#' @rdname sieve_hand_out
#' @param frame Known answers, as [sieve_add_labels()] takes them, with a column `reason`. The label
#'   `"unsure"` takes a document out of the gold.
#' @export
sieve_set_gold <- function(project, frame, id = "doc_id", label = "label") {
  in_project(project, "set_gold", as_answers(frame, "frame", id, label), id = id, label = label)
  invisible(project)
}

#' @rdname sieve_hand_out
#' @param coder Who practises.
#' @export
sieve_practice_batch <- function(project, n = NULL, coder = "") {
  as_batch(in_project(project, "practice_batch", n = n, coder = coder), project, coder)
}

#' @rdname sieve_hand_out
#' @export
sieve_coders <- function(project) {
  in_project(project, "coders")
}

write_packet <- function(batch, path, coder, sheet) {
  if (is.null(sheet$folder)) {
    abort("input", "This batch does not say which project it is from. Name that with `project`.")
  }
  python("rhost.objects:write_packet", sheet$folder, as.list(sheet$names), batch, path, coder)
}
