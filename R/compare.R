#' Compare ways of retrieving on a labelled corpus
#'
#' Scores keyword lists, query expansion, topic rules and passive and active learning side by side.
#' Documents whose label is `NA` are left out.
#'
#' @inheritParams sieve_hybrid
#' @param methods Any of `"keywords"`, `"expansion"`, `"topics"`, `"svm-passive"`, `"svm-active"`,
#'   `"bert-passive"`, `"bert-active"`, `"hybrid"` and `"finetuned"`, or a model of
#'   [sieve_transfer()] with `-passive` or `-active`. By default, those of the preset. In a list,
#'   a [sieve_language_model()] may stand among them, which reads by the `description`.
#' @param dfm,topic_model For `"topics"`: your own dfm to fit the models to, or your own stm model
#'   with the dfm that it was fitted to, as in [sieve_topics()].
#' @param group A column, such as a thread, author or story. Documents with the same value are never
#'   split between training and testing. With the `"quick"` preset, nor are near copies of a text.
#' @param preset `"quick"`, a reduced protocol, or `"paper"` for the full one, which uses quanteda
#'   and stm where they are installed and can take hours.
#' @param out The study's folder. Work is stored as it finishes, and the same call resumes it.
#'   Without one, the folder lasts as long as the R session.
#' @param overwrite Replace stored results that have other settings or documents.
#' @param ... Settings that override the preset, such as `folds = 3`, `max_labels = 500`,
#'   `n_topics = c(10, 20)`, `encoder = "none"`, `dfm_engine = "quanteda"` or `ctm_engine = "stm"`;
#'   `vectors`, a file of pretrained word vectors; `keep_texts = FALSE` to store no texts; and
#'   `scheduler`, as in [sieve_apply()].
#' @return A [comparison][docsieve_comparison].
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' results <- sieve_compare(
#'   news, c("keywords", "svm-active"),
#'   keywords = c("flood*", "levee"), folds = 2, first_labels = 100, max_labels = 200
#' )
#' results
#' head(as.data.frame(results)[1:9])
#' head(sieve_details(results, "predictive_terms"))
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(results)
#' @export
sieve_compare <- function(x, methods = NULL, keywords = NULL, ..., text = NULL, id = NULL,
                          label = NULL, positive = NULL, description = NULL, dfm = NULL,
                          topic_model = NULL, preset = "quick", seed = 0, out = NULL,
                          overwrite = FALSE, group = NULL) {
  if (missing(seed)) seed <- seed_for_study(out, overwrite)
  named_options(...)
  corpus <- as_corpus(x, text, id, label %||% usual_label(x), positive)
  dfm <- as_dfm(dfm)
  new_comparison(python(
    "compare", corpus,
    methods = with_readers(methods), keywords = as_keywords(keywords), description = description,
    dfm = dfm, topic_model = as_topic_model(topic_model, dfm), preset = preset, seed = seed,
    out = full_path(out %||% tempfile("study-"), "out"), overwrite = overwrite, group = group, ...
  ))
}

# Tables are copied, so that the object can be printed and saved without its folder.
new_study <- function(results, class, ...) {
  read <- function(name) python_method(results, name)
  study <- list(
    folder = read("folder"), title = read("title"), notes = read("notes"),
    settings = read("settings"), scores = read("to_pandas"), summary = read("summary"), ...
  )
  structure(study, class = c(class, "docsieve_study"))
}

new_comparison <- function(results) {
  new_study(results, "docsieve_comparison", reading = python("reports.verdict:reading", results))
}

stored <- function(study, class = "docsieve_study") {
  makers <- c(docsieve_comparison = "sieve_compare()", docsieve_transfer = "sieve_transfer()")
  wanted <- if (class %in% names(makers)) makers[[class]] else paste(makers, collapse = " or ")
  check_class(study, class, "results", wanted)
  opener <- if (inherits(study, "docsieve_transfer")) "TransferResults.open" else "Results.open"
  python(opener, study$folder)
}

#' Read a comparison
#'
#' A comparison comes from [sieve_compare()] or [sieve_open()]. It has its `$folder`, the
#' `$settings` of each method, a `$reading` in plain words and `$notes` on how to take the scores.
#'
#' @param x,object,results A comparison. `sieve_details()` takes a transfer study too.
#' @param ... Not used.
#' @return
#' * `as.data.frame()`: a row per setting and fold, with `method`, `fold`, `n_labels`, `tp`, `fp`,
#'   `fn`, `precision`, `recall`, `f1` and the setting's own columns.
#' * `summary()`: a row per method and variant, at its best setting or its last step.
#' * `predict()`: `doc_id` and `relevant` for the compared documents. A learner's prediction is from
#'   the fold that held the document out.
#' * `sieve_details()`: a further table or, without `name`, their names.
#' * `sieve_score_rule()`: the scores of any rule over a stored topic model, by threshold.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' results <- sieve_compare(news, "keywords", "flood*", n_lists = 3)
#' summary(results)
#' table(predict(results, "keywords", "your keywords")$relevant)
#' sieve_details(results)
#' @name docsieve_comparison
#' @export
as.data.frame.docsieve_study <- function(x, ...) {
  x$scores
}

#' @rdname docsieve_comparison
#' @export
summary.docsieve_comparison <- function(object, ...) {
  object$summary
}

#' @rdname docsieve_comparison
#' @export
print.docsieve_comparison <- function(x, ...) {
  shown <- c("method", "variant", "scoring", "n_labels", "precision", "recall", "f1")
  print_study(x$title, x$summary[shown], c(x$reading, x$notes))
  invisible(x)
}

print_study <- function(title, table, notes) {
  fractional <- vapply(table, is.double, NA)
  table[fractional] <- lapply(table[fractional], round, 3)
  write_lines(title)
  print(table, row.names = FALSE)
  write_lines(c("", strwrap(notes, exdent = 2)))
}

#' @rdname docsieve_comparison
#' @param method,variant A row of `summary()`. By default, the method's best variant.
#' @export
predict.docsieve_comparison <- function(object, method, variant = NULL, ...) {
  if (...length()) {
    abort(
      "input", "A comparison keeps no models, so it predicts only its own documents. For others, ",
      "fit a method such as sieve_hybrid() or sieve_keywords(), and give predict() that."
    )
  }
  check_choice(if (!missing(method)) method, unique(object$summary$method), "method")
  found <- python_method(stored(object), "predictions", method = method, variant = variant)
  stats::setNames(found, c("doc_id", "relevant"))
}

#' @rdname docsieve_comparison
#' @param name The table's name.
#' @export
sieve_details <- function(results, name = NULL) {
  opened <- stored(results)
  if (inherits(results, "docsieve_transfer")) {
    own <- c("predictions", "trials", "epochs", "splits", "test_sets", "provenance")
    further <- NULL
  } else {
    own <- c("documents", "provenance")
    further <- unlist(python_method(opened, "detail_names"))
  }
  if (is.null(name)) {
    return(c(own, further))
  }
  check_choice(name, c(own, further), "name")
  if (name %in% own) python_method(opened, name) else python_method(opened, "details", name)
}

#' @rdname docsieve_comparison
#' @param n_topics The stored model's number of topics.
#' @param topics The rule's topics, counted from 1.
#' @param thresholds By default, 0.01 to 1.
#' @export
sieve_score_rule <- function(results, n_topics, topics, thresholds = NULL) {
  python_method(
    stored(results, "docsieve_comparison"), "score_rule",
    n_topics = n_topics, topics = topics, thresholds = thresholds
  )
}
