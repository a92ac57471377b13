#' The audit as a survey design
#'
#' The documents whose answers can be taken as true, each with its probability of being among them.
#' Once the audit is [checked][sieve_reread_batch], those are the documents of the check, whose
#' probability is that of the audit times that of the check. Before that, they are all that were
#' read, and the coders' errors go uncorrected. So it is in an export from the middle of a check.
#'
#' Unsure, disputed and unanswered documents are left out with a warning, and the others stand for
#' them.
#'
#' @inheritParams sieve_regression
#' @param x An audited project, or its whole export as a data frame.
#' @param retrieval For a project, the frozen retrieval that gives the `prediction`.
#' @return A [survey::svydesign()], in which `relevant` is the answer as 0 or 1.
#' @examplesIf requireNamespace("survey", quietly = TRUE)
#' news <- head(sieve_dataset("synthetic"), 600)
#' project <- sieve_project(news, tempfile(), "flood*", encoder = "none") |>
#'   sieve_add_labels(news[1:200, ], answered_by = "people")
#' audit <- sieve_draw_audit(project, 150)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' survey::svytotal(~relevant, sieve_survey_design(project))
#' @export
sieve_survey_design <- function(x, subject = NULL, retrieval = "learner") {
  survey_design(audited_frame(x, subject, retrieval))
}

# A check has no strata, and a cluster runs across them.
survey_design <- function(frame, cluster = NULL) {
  need_package("survey")
  read <- frame[!is.na(frame$relevant), ]
  if (is.null(cluster) && all(is.na(frame$check_probability))) {
    return(survey::svydesign(ids = ~1, strata = ~stratum, fpc = ~stratum_size, data = read))
  }
  ids <- if (is.null(cluster)) ~1 else read[cluster]
  survey::svydesign(ids = ids, probs = ~inclusion_probability, data = read)
}

fit_by_design <- function(frame, formula, engine, model, cluster, options) {
  formula_terms(formula, names(frame))
  if (!is.null(cluster)) {
    check_choice(cluster, names(frame), "cluster")
  }
  read <- frame[!is.na(frame$relevant), ]
  outcome <- outcome_of(evaluating(stats::model.frame(formula, read)))
  is_logit <- if (is.null(model)) all(outcome %in% 0:1) else model == "logit"
  if (is_logit) {
    check_logit(formula, read, outcome, engine)
  }
  if (engine == "dsl") {
    return(fit_dsl(frame, formula, if (is_logit) "logit" else "lm", cluster, options))
  }
  family <- if (is_logit) quote(stats::quasibinomial()) else quote(stats::gaussian())
  # svyglm() reads its own call, and prints it.
  call <- as.call(c(list(quote(survey::svyglm), formula, quote(design), family = family), options))
  eval(call, list(design = survey_design(frame, cluster)))
}

# Under separation these engines give a huge coefficient with a small standard error. A plain logit
# betrays it by standard errors in the hundreds.
check_logit <- function(formula, read, outcome, engine) {
  if (!all(outcome %in% 0:1)) {
    abort("input", 'A logit needs an outcome of 0 or 1. Use model = "linear".')
  }
  plain <- evaluating(suppressWarnings(stats::glm(formula, stats::binomial(), read)))
  if (max(stats::predict(plain, se.fit = TRUE)$se.fit, na.rm = TRUE) > 100) {
    abort(
      "input", "In some group, all the documents that count have the same outcome, which the ",
      'engine "', engine, '" would take for certainty. Give the project to engine = "audit".',
      kind = "separation"
    )
  }
}

dsl_is_slow <- function(n_documents) {
  n_documents >= 20000
}

fit_dsl <- function(frame, formula, model, cluster, options) {
  if (!requireNamespace("dsl", quietly = TRUE)) {
    abort("missing_dependency", 'This needs dsl. Run remotes::install_github("naoki-egami/dsl").')
  }
  is_slow <- dsl_is_slow(nrow(frame)) && is.null(cluster)
  if (is_slow) {
    warning(
      "dsl's time grows with the square of the number of documents, and here are ",
      format(nrow(frame), big.mark = ","), ". Expect minutes, and hours for a million. ",
      'Interrupt it and use engine = "audit", or fewer splits, as in sample_split = 1.',
      call. = FALSE, immediate. = TRUE
    )
  }
  arguments <- list(
    model = model, formula = formula, predicted_var = "relevant",
    prediction = c("prediction", if (!anyNA(frame$score)) "score"),
    sample_prob = "inclusion_probability", cluster = cluster, data = quote(data)
  )
  call <- as.call(c(quote(dsl::dsl), arguments, options))
  data <- for_dsl(frame, all.vars(formula))
  # dsl prints its progress, and sets the seed.
  keeping_seed(utils::capture.output(fit <- eval(call, list(data = data)), split = is_slow))
  fit
}

# dsl drops incomplete rows, and then scales the probabilities until their mean is the share that
# is labelled. It uses only those of the labelled rows, so the others' are set to make that so.
for_dsl <- function(frame, variables) {
  frame$prediction <- as.numeric(frame$prediction)
  needed <- setdiff(intersect(c("prediction", variables), names(frame)), "relevant")
  frame <- frame[stats::complete.cases(frame[needed]), ]
  unread <- is.na(frame$relevant)
  left <- sum(1 - frame$inclusion_probability[!unread]) / sum(unread)
  frame$inclusion_probability[unread] <- min(max(left, 1e-12), 1)
  frame
}

keeping_seed <- function(call) {
  state <- globalenv()$.Random.seed
  on.exit(if (is.null(state)) {
    suppressWarnings(rm(".Random.seed", envir = globalenv()))
  } else {
    assign(".Random.seed", state, globalenv()) # nolint: object_name_linter.
  })
  call
}

# The audit's documents, with `relevant` where its answer counts, and the `inclusion_probability` of
# that. Those labelled before the audit are stratum 0, which is read whole.
audited_frame <- function(x, subject, retrieval) {
  check_class(x, c("docsieve_project", "data.frame"), "x", "sieve_project() or sieve_export()")
  frame <- one_subject(as.data.frame(x, retrieval = retrieval), subject)
  is_checked <- !all(is.na(frame$check_probability))
  if (!is_checked && !is.data.frame(x) && check_is_under_way(x)) {
    abort("input", "The audit's check is under way. Finish it with sieve_reread_batch().")
  }
  added <- is.na(frame$inclusion_probability)
  if (any(added)) {
    message("Added after the audit, and left out: ", sum(added), " documents.")
  }
  frame <- frame[!added, names(frame) != "text"]
  frame$relevant <- as.numeric(as.logical(frame$audit_label))
  frame$prediction <- as.logical(frame$prediction)
  frame$stratum[is.na(frame$stratum)] <- 0
  frame$stratum_size <- stats::ave(frame$stratum, frame$stratum, FUN = length)
  n_read <- stats::ave(as.numeric(!is.na(frame$relevant)), frame$stratum, FUN = sum)
  if (any(n_read < pmin(2, frame$stratum_size))) {
    abort("input", "A stratum has fewer than two firm answers. Finish the audit, or extend it.")
  }
  if (all(frame$prediction | frame$relevant %in% 1)) {
    abort("input", "This export has only the relevant documents. Export all of them.")
  }
  n_open <- round(sum(frame$inclusion_probability)) - sum(!is.na(frame$relevant))
  if (is_checked) {
    checked <- !is.na(frame$check_probability)
    n_open <- sum(checked & is.na(frame$relevant))
    frame$relevant[!checked] <- NA
    answered <- 1 - n_open / sum(checked)
    frame$inclusion_probability <- frame$inclusion_probability * frame$check_probability * answered
  } else {
    frame$inclusion_probability <- n_read / frame$stratum_size
  }
  if (n_open > 0) {
    warning("Without a firm label, and left out: ", n_open, " audit documents.", call. = FALSE)
  }
  frame
}

check_is_under_way <- function(project) {
  slips <- suppressMessages(sieve_slips(project))
  any(slips$n_due > 0 & slips$n_reread > 0)
}

one_subject <- function(frame, subject) {
  ending <- if (is.null(subject)) "" else paste0("_", subject)
  own <- c("score", "prediction", "audit_label", "inclusion_probability", "stratum")
  if (all(paste0(own, ending) %in% names(frame))) {
    own <- c(own, if (paste0("check_probability", ending) %in% names(frame)) "check_probability")
    return(replace(frame, own, frame[paste0(own, ending)]))
  }
  subjects <- sub("^audit_label_", "", grep("^audit_label_", names(frame), value = TRUE))
  if (length(subjects)) {
    abort("input", "`subject` must be one of ", toString(subjects), ".")
  }
  if ("audit_label" %in% names(frame)) {
    abort("input", "There is only one subject. Leave out `subject`, and keep every column.")
  }
  abort("input", "There is no audit yet. Draw one with sieve_draw_audit().")
}
