#' Regress with the audited answers
#'
#' A regression on the retrieved documents inherits the errors of the retrieval and of the coders.
#' This one corrects for both. In the formula, `relevant` is the [standard][sieve_standard]'s answer
#' as 0 or 1, and can be the outcome or a predictor.
#'
#' With a [question][sieve_add_question] in place of `relevant`, as in
#' `I(stance == "hostile") ~ party`, it is a regression on the relevant documents, less those of
#' which coders cannot tell. The question is a factor, and as an outcome an ordered one counts from
#' 1. A group in which nobody has answered is left out.
#'
#' The `"audit"` engine fits the model to the whole corpus as each of the audit's draws fills it in,
#' and pools the fits by Rubin's rules. Its standard errors are robust, and allow both for the
#' documents being a sample, as those of [glm()] do, and for most of them being unread. A group
#' without a relevant document gets a wide interval. The formula works as in [glm()] on
#' [sieve_documents()], so a `Date` counts in days, and dates that are text need [as.Date()].
#' Spellings that differ only by case or spaces are one level.
#'
#' The other two engines assume nothing of the learner, and give wider intervals. `"survey"` fits
#' [survey::svyglm()] to the documents of [sieve_survey_design()]. `"dsl"` also uses the predictions
#' for all other documents; its time grows with the square of their number. Both rely on normal
#' theory, which is too confident where the audit found few errors.
#'
#' @param x An audited project, or an audit from [sieve_audit()]. The engines `"survey"` and `"dsl"`
#'   take a project, or its whole export as a data frame. For `tidy()` and `glance()`, a fit.
#' @param formula A model of the metadata, and of `relevant` or one question.
#' @param engine `"audit"`, `"survey"`, or `"dsl"`, which is at
#'   <https://github.com/naoki-egami/dsl>. By default `"audit"`, and `"survey"` for an export.
#' @param model `"logit"`, or `"linear"`, which is also called `"lm"`. By default a logit for an
#'   outcome of 0 or 1, and else linear.
#' @param subject Which subject, where there are several.
#' @param retrieval For `"dsl"`, the frozen retrieval that gives the `prediction`.
#' @param ... Passed on to [survey::svyglm()] or `dsl::dsl()`.
#' @param cluster The name of a column, for standard errors that are clustered by it.
#' @param weights The name of a column of survey weights.
#' @return The `"audit"` engine gives a fit for [summary()], [coef()], [vcov()], [confint()] and
#'   [nobs()], and for broom's `tidy()` and `glance()`. [as.data.frame()] of it has each `term` with
#'   its `estimate`, `se`, `low`, `high` and `p_value`. The others give their package's own fit.
#' @seealso [sieve_plausible_values()], for any other model.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ], answered_by = "people")
#' audit <- sieve_draw_audit(project, 150)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' fit <- sieve_regression(project, relevant ~ outlet + I(year >= 2020))
#' summary(fit)
#' exp(confint(fit))
#' @export
sieve_regression <- function(x, formula, engine = NULL, model = NULL, subject = NULL,
                             retrieval = "learner", ..., cluster = NULL, weights = NULL) {
  engine <- engine %||% if (is.data.frame(x)) "survey" else "audit"
  check_choice(engine, c("audit", "survey", "dsl"), "engine")
  check_choice(model %||% "logit", c("logit", "linear", "lm"), "model")
  if (identical(model, "lm")) model <- "linear"
  cluster <- column_name(cluster, "cluster")
  weights <- column_name(weights, "weights")
  options <- named_options(...)
  if (engine != "audit") {
    if (!is.null(weights)) {
      abort("input", '`weights` are for the engine "audit".')
    }
    frame <- audited_frame(x, subject, retrieval)
    return(fit_by_design(frame, formula, engine, model, cluster, options))
  }
  if (length(options)) {
    abort(
      "input", 'The engine "audit" has no argument `', names(options)[1], "`. ",
      'For that of svyglm(), add engine = "survey".'
    )
  }
  check_class(x, c("docsieve_project", "docsieve_audit"), "x", "sieve_project() or sieve_audit()")
  unknown <- unknown_in(formula, project_of(x))
  x <- for_subject(x, subject %||% unknown$subject)
  fit_by_audit(x, formula, unknown, model, cluster, weights)
}

# The question that a formula names, or else `relevance`.
unknown_in <- function(formula, project) {
  questions <- python("rhost.regression:questions", live_project(project))
  used <- if (inherits(formula, "formula")) all.vars(formula)
  named <- intersect(c("relevant", names(questions)), used)
  if (length(named) > 1) {
    abort("input", "`formula` must use `relevant` or else one question; got ", toString(named), ".")
  }
  if (!any(named != "relevant")) {
    return(relevance)
  }
  own <- questions[[named]]
  answers <- unlist(own$answers)
  values <- factor(answers, answers, ordered = own$ordered)
  list(name = named, values = values, question = named, subject = own$subject)
}

# A string, or a formula such as ~party, as the sandwich and survey packages take it.
column_name <- function(given, argument) {
  wrong <- function(...) {
    abort("input", "`", argument, '` must name one column of the metadata, in quotes: "name".')
  }
  given <- tryCatch(given, error = wrong)
  if (inherits(given, "formula") && length(given) == 2 && is.name(given[[2]])) {
    return(as.character(given[[2]]))
  }
  if (is.null(given) || is_string(given)) given else wrong()
}

# The project or audit, for one subject alone.
for_subject <- function(x, subject) {
  project <- project_of(x)
  subjects <- sieve_subjects(project)
  subject <- subject %||% project$subject %||% if (length(subjects) == 1) subjects
  check_choice(subject, subjects, "subject")
  if (inherits(x, "docsieve_project")) {
    return(sieve_subject(x, subject))
  }
  x$project <- sieve_subject(project, subject)
  x
}

fit_by_audit <- function(x, formula, unknown, model, cluster, weights) {
  audit <- live_audit(x)
  columns <- names(in_project(project_of(x), "metadata"))
  columns <- setdiff(columns, c("doc_id", "relevant", unknown$name))
  terms <- formula_terms(formula, columns, unknown$name)
  alone <- as.list(standing_alone(stats::delete.response(terms)))
  data <- python(
    "rhost.regression:variables", audit, as.list(intersect(all.vars(terms), columns)), alone,
    question = unknown$question, cluster = cluster, weights = weights
  )
  design <- evaluate_formula(terms, data$columns, data$rows$usable, unknown)
  table <- python(
    "rhost.regression:fit", audit, as_numbers_and_factors(data$columns),
    as.matrix(as.numeric(design$complete)), as.list(design$terms), design$x, design$y,
    deparse1(formula[[2]]), alone,
    question = unknown$question, model = model, cluster = cluster, weights = weights
  )
  new_regression(table, stats::formula(terms), cluster, weights)
}
