#' Take the retrieved documents away
#'
#' @param x,project A project from [sieve_project()]. `sieve_corpus()` takes a
#'   [retriever][docsieve_retriever] too.
#' @param retrieval The name of a retrieval that [sieve_retrieve()] froze.
#' @param relevant_only Leave out the documents that were not retrieved.
#' @return `sieve_corpus()` gives a quanteda corpus, with the metadata and scores as docvars.
#'   `as.data.frame()` gives a row for every document: `relevant` is the selection to use, which is
#'   the `label` where there is one and else the `prediction`. After an audit it also has
#'   `audit_label` and `inclusion_probability`. A question has a column of its name, and one ending
#'   in `_predicted` that marks the answers that nobody gave. The others write a file, and give the
#'   project invisibly.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ])
#' retrieved <- sieve_retrieve(project)
#'
#' if (requireNamespace("quanteda", quietly = TRUE)) print(sieve_corpus(project), 2)
#' project |>
#'   sieve_export(tempfile(fileext = ".csv"), relevant_only = TRUE) |>
#'   sieve_report(tempfile(fileext = ".html"))
#' @export
sieve_corpus <- function(x, retrieval = "learner", relevant_only = TRUE) {
  need_package("quanteda")
  check_class(x, c("docsieve_project", "docsieve_retriever"), "x", "sieve_project() or a method")
  if (!isTRUE(relevant_only) && !isFALSE(relevant_only)) {
    abort("input", "`relevant_only` must be TRUE or FALSE.")
  }
  table <- if (inherits(x, "docsieve_project")) {
    as.data.frame(x, retrieval = retrieval)
  } else {
    with_scores(python_method(live(x$corpus), "to_pandas"), as.data.frame(x))
  }
  if (relevant_only) {
    subjects <- if (inherits(x, "docsieve_project")) sieve_subjects(x)
    own <- if (length(subjects) > 1) paste0("relevant_", subjects) else "relevant"
    table <- table[rowSums(table[intersect(own, names(table))], na.rm = TRUE) > 0, ]
  }
  with_origins(quanteda::corpus(table, docid_field = "doc_id", text_field = "text"))
}

with_scores <- function(documents, scores) {
  if (all(is.na(documents$label))) { # none were asked for, so a column of that name gets it back
    documents$label <- NULL
    names(documents)[names(documents) == "label_original"] <- "label"
  }
  own <- c("score", "relevant")
  cbind(make_room(documents, own), scores[match(documents$doc_id, scores$doc_id), own])
}

#' @rdname sieve_corpus
#' @param ... Not used.
#' @param explain Add the columns of [sieve_explain()], for the learner as that retrieval froze it.
#' @export
as.data.frame.docsieve_project <- function(x, ..., retrieval = "learner", explain = FALSE) {
  in_project(x, "to_pandas", retrieval = retrieval, explain = explain)
}

#' @rdname sieve_corpus
#' @param path A CSV, XLSX, Parquet or Stata (`.dta`) file; for the report, an HTML file.
#' @export
sieve_export <- function(project, path, retrieval = "learner", relevant_only = FALSE,
                         explain = FALSE) {
  in_project(
    project, "export", full_path(path, "path"),
    retrieval = retrieval, relevant_only = relevant_only, explain = explain
  )
  invisible(project)
}

#' @rdname sieve_corpus
#' @export
sieve_export_labels <- function(project, path) {
  in_project(project, "export_labels", full_path(path, "path"))
  invisible(project)
}

#' @rdname sieve_corpus
#' @param by Columns of the metadata, for each of which the report has the prevalence and a check of
#'   selection bias. In a list, an entry may be several columns at once, as in
#'   `list("outlet", c("party", "year"))`. Each question's answers are shown by these too.
#' @param period,date_order For those that hold dates, as in [sieve_prevalence()].
#' @param contrast The arguments of [sieve_contrast()] as a list, for the methods paragraph.
#' @param weights,interval As in [sieve_prevalence()].
#' @param regression A formula of plain columns, such as `relevant ~ party * year`, or a list of the
#'   `formula`, `model` and `cluster`. Python fits it, so that an archive can repeat it without R:
#'   dates count in years, and a formula with functions is given as text, in Python's syntax.
#' @param audit The number of the audit to report on. By default the latest.
#' @export
sieve_report <- function(project, path, by = NULL, retrieval = "learner", period = NULL,
                         date_order = NULL, contrast = NULL, weights = NULL, interval = "model",
                         regression = NULL, audit = NULL) {
  python(
    "report", live_project(project), full_path(path, "path"),
    by = by, retrieval = retrieval, period = period, date_order = date_order, contrast = contrast,
    weights = weights, interval = interval, regression = as_regression(regression), audit = audit
  )
  invisible(project)
}

# Only the operators of a formula mean the same in both languages: in Python, I(x^2) is no square.
as_regression <- function(regression) {
  if (is.list(regression)) {
    regression$formula <- as_regression(regression[["formula"]])
    if (identical(regression[["model"]], "lm")) regression$model <- "linear"
    regression$cluster <- column_name(regression[["cluster"]], "cluster")
  }
  if (!inherits(regression, "formula")) {
    return(regression)
  }
  called <- setdiff(all.names(regression), c(all.vars(regression), "~", "+", "-", "*", ":", "("))
  if (length(called)) {
    abort(
      "input", "`regression` takes a formula of plain columns, without ", toString(called), ". ",
      "Add what it computes as a column, with sieve_set_metadata()."
    )
  }
  deparse1(regression)
}

#' Write a result as a table
#'
#' @param result What [sieve_prevalence()], [sieve_contrast()], [sieve_regression()],
#'   [sieve_estimate()] or their kin gave.
#' @param path For Word (`.docx`) or LaTeX (`.tex`), the table is formatted, with a caption and what
#'   it rests on. A CSV, XLSX, Parquet or Stata (`.dta`) file has the figures in full.
#' @param about The subject in your own words.
#' @return The result, invisibly.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none")
#' audit <- sieve_draw_audit(project, 150)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' sieve_regression(project, relevant ~ outlet) |>
#'   sieve_write_result(tempfile(fileext = ".docx"), about = "floods")
#' @export
sieve_write_result <- function(result, path, about = NULL) {
  python("write_result", result_table(result, "result"), full_path(path, "path"), about = about)
  invisible(result)
}

#' Write and check a replication archive
#'
#' One zip file with the labels, the codebook, the audit's design, the frozen retrievals, the
#' figures of [sieve_report()] and a script that recomputes them. [sieve_open()] reads it.
#'
#' @inheritParams sieve_corpus
#' @param project A project from [sieve_project()].
#' @param path A zip file. `sieve_replicate()` also takes the folder that it was unzipped to.
#' @param texts `FALSE` leaves out the texts, the coders' notes, the codebook's examples and the
#'   models. The figures can still be recomputed. Ids and coders' names become numbers, with a key
#'   in `NAME-key.csv` beside the archive, which is for you alone.
#' @param columns Without texts, the metadata to keep besides what the figures use. `"doc_id"` keeps
#'   the ids, and `"coder"` the coders' names.
#' @return `sieve_archive()` gives the project, invisibly. `sieve_replicate()` verifies the
#'   checksums, runs nothing that the archive holds, and says for each `table` of figures whether
#'   it came out the `same`.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none")
#' retrieved <- sieve_retrieve(project, "keywords")
#' path <- tempfile(fileext = ".zip")
#' sieve_archive(project, path, retrieval = "keywords", texts = FALSE)
#' sieve_replicate(path)
#' @export
sieve_archive <- function(project, path, by = NULL, retrieval = "learner", period = NULL,
                          date_order = NULL, contrast = NULL, texts = TRUE, columns = NULL,
                          weights = NULL, interval = "model", regression = NULL, audit = NULL) {
  in_project(
    project, "archive", full_path(path, "path"),
    by = by, retrieval = retrieval, period = period, date_order = date_order, contrast = contrast,
    weights = weights, interval = interval, regression = as_regression(regression), audit = audit,
    texts = texts, columns = columns
  )
  invisible(project)
}

#' @rdname sieve_archive
#' @param out A folder for the recomputed tables and the report.
#' @param figures Give each archived figure beside today's.
#' @export
sieve_replicate <- function(path, out = NULL, figures = FALSE) {
  out <- if (!is.null(out)) full_path(out, "out")
  python("replicate", full_path(path, "path"), out = out, figures = figures)
}
