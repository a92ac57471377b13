#' Start or open a project
#'
#' A project takes an unlabelled corpus to an audited selection: label some batches
#' ([sieve_next_batch()]), retrieve ([sieve_retrieve()]), audit ([sieve_draw_audit()]) and take the
#' documents ([sieve_corpus()]). It lives in its folder, so every copy of the object sees every
#' change, and Python, the shell and the app can go on with it.
#'
#' @inheritParams sieve_hybrid
#' @param x A data frame, a quanteda corpus or a character vector; or a file, as for [sieve_read()],
#'   whose texts then never pass through R's memory.
#' @param folder Where the project is kept. Use a local disk, not a synced or network folder.
#' @param label,positive Labels that you already have, as in [sieve_hybrid()]. None are taken unless
#'   `label` is given.
#' @param subjects In place of `keywords`, a named list with the keywords of each of
#'   [several subjects][sieve_subjects], or a quanteda dictionary with a key for each.
#' @param answered_by As in [sieve_add_labels()].
#' @param instructions Shown to coders, and in the report.
#' @param ... For `sieve_project()`: `examples` (relevant texts), `strategy` (`"uncertainty"`,
#'   `"most-likely"` or `"random"`), `overlap` (the share of documents that a second coder labels
#'   too), `passages`, `omega` and `language`.
#' @return The project. `sieve_open()` gives whatever the folder holds: a project, a
#'   [comparison][docsieve_comparison] or a [transfer study][sieve_transfer]. `sieve_documents()`
#'   gives `doc_id`, `text` and the metadata, `sieve_codebook()` a row per version of the
#'   codebook, and `summary()` one row of counts.
#' @examples
#' news <- sieve_dataset("synthetic")
#' folder <- tempfile()
#' project <- sieve_project(news[1:500, ], folder, c("flood*", "levee"), encoder = "none")
#' sieve_add_documents(project, news[501:600, ])
#' sieve_open(folder)
#' @export
sieve_project <- function(x, folder, keywords = NULL, description = NULL, ..., text = NULL,
                          id = NULL, label = NULL, positive = NULL, instructions = "",
                          encoder = "auto", seed = 0, subjects = NULL, answered_by = NULL) {
  if (missing(seed)) seed <- seed_from_r()
  named_options(...)
  corpus <- project_corpus(x, text, id, label, positive)
  new_project(python(
    "Project.create", full_path(folder, "folder"), corpus,
    keywords = as_keywords(keywords), description = description, instructions = instructions,
    encoder = encoder, seed = seed, subjects = as_subjects(subjects),
    import_labels = !is.null(label), answered_by = answered_by, ...
  ))
}

#' @rdname sieve_project
#' @export
sieve_open <- function(folder) {
  folder <- full_path(folder, "folder")
  switch(python("rhost.objects:study_kind", folder),
    project = new_project(python("Project.open", folder)),
    transfer = new_study(python("TransferResults.open", folder), "docsieve_transfer"),
    new_comparison(python("Results.open", folder))
  )
}

new_project <- function(object) {
  folder <- python_method(object, "folder")
  opened <- handle(function() python("Project.open", folder), object)
  structure(list(folder = folder, opened = opened), class = "docsieve_project")
}

live_project <- function(project) {
  check_class(project, "docsieve_project", "project", "sieve_project() or sieve_open()")
  live(project$opened)
}

in_project <- function(.project, .name, ...) {
  python_method(live_project(.project), .name, ...)
}

#' @rdname sieve_project
#' @param project,object A project.
#' @param name A new name for the subject.
#' @param examples Relevant texts. With `description` (the definition) and `instructions` (the
#'   rules), they make up the codebook, and a change to any of them starts a new version.
#' @param new_meaning Whether that change, or else the last one, alters what counts as relevant. If
#'   so, [sieve_review()] offers the labels most likely affected, and earlier audits are marked.
#' @param passages Whether the learner scores each sentence: `TRUE`, `FALSE`, or `"auto"` for long
#'   texts. See [sieve_explain()].
#' @export
sieve_revise <- function(project, keywords = NULL, description = NULL, instructions = NULL,
                         name = NULL, examples = NULL, new_meaning = NULL, passages = NULL) {
  in_project(
    project, "revise",
    keywords = as_keywords(keywords), description = description, instructions = instructions,
    name = name, examples = examples, new_meaning = new_meaning, passages = passages
  )
  invisible(project)
}

#' @rdname sieve_project
#' @export
sieve_codebook <- function(project) {
  in_project(project, "codebook")
}

#' @rdname sieve_project
#' @export
sieve_add_documents <- function(project, x, text = NULL, id = NULL) {
  in_project(project, "add_documents", project_corpus(x, text, id))
  invisible(project)
}

#' Add or correct metadata
#'
#' Sets columns of a project's metadata by id. Labels, retrievals and audits stay as they are.
#'
#' @param project A project from [sieve_project()].
#' @param x A data frame, a quanteda corpus or a file, with a row for some or all documents. Its
#'   cells replace theirs, `NA` too. An unknown or repeated id refuses them all.
#' @param id Its column of ids.
#' @return The project, invisibly.
#' @examples
#' project <- sieve_project(c("Oil rose.", "Wheat fell."), tempfile(), "oil", encoder = "none")
#' sieve_set_metadata(project, data.frame(doc_id = 2:1, desk = c("farm", "energy")))
#' sieve_documents(project)
#' @export
sieve_set_metadata <- function(project, x, id = "doc_id") {
  table <- if (is_string(x)) full_path(x, "x") else as_table(x)
  in_project(project, "set_metadata", table, id = id)
  invisible(project)
}

#' @rdname sieve_project
#' @export
sieve_documents <- function(project) {
  in_project(project, "documents")
}

#' @rdname sieve_project
#' @export
summary.docsieve_project <- function(object, ...) {
  as.data.frame(in_project(object, "counts"))
}

#' @export
print.docsieve_project <- function(x, ...) {
  write_lines(c(paste("A docsieve project in", x$folder), in_project(x, "describe")))
  subjects <- sieve_subjects(x)
  if (length(subjects) > 1 || !is.null(x$subject)) {
    write_lines(paste("Subjects:", toString(subjects)))
  }
  if (length(frozen <- unique(sieve_retrievals(x)$name))) {
    write_lines(paste("Frozen retrievals:", toString(frozen)))
  }
  write_lines(strwrap(paste("Next:", python("rhost.objects:next_step", live_project(x)))))
  invisible(x)
}

# A file goes straight to Python, so that R never holds its texts.
project_corpus <- function(x, text, id, label = NULL, positive = NULL) {
  if (!is_file(x)) {
    return(as_corpus(x, text, id, label %||% logical_label(x), positive))
  }
  python(
    "read_corpus",
    path = expanded(x), text = text, id = id, label = label, positive = positive
  )
}
