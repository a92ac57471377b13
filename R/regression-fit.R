# What sieve_regression() gives: the audit's table of terms, behind the methods of an R model.

new_regression <- function(table, formula, cluster, weights) {
  terms <- table$term
  fit <- list(
    coefficients = stats::setNames(table$estimate, terms),
    vcov = matrix(attr(table, "covariance"), length(terms), dimnames = list(terms, terms)),
    df = stats::setNames(unlist(attr(table, "degrees")), terms),
    nobs = attr(table, "n", exact = TRUE), kind = attr(table, "model"),
    formula = formula, cluster = cluster, weighted_by = weights,
    notes = as.character(attr(table, "notes")), table = table
  )
  structure(fit, class = "docsieve_regression")
}

#' @export
print.docsieve_regression <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  write_lines(c(regression_heading(x), "", "Coefficients:"))
  print(stats::setNames(x$coefficients, harmless(names(x$coefficients))), digits = digits)
  invisible(x)
}

regression_heading <- function(fit) {
  how <- c(
    paste(format(fit$nobs, big.mark = ","), "documents"),
    if (!is.null(fit$weighted_by)) paste("weighted by", fit$weighted_by),
    if (!is.null(fit$cluster)) paste("standard errors clustered by", fit$cluster)
  )
  kind <- c(logit = "Logit", linear = "Linear regression")[[fit$kind]]
  c(paste0(kind, ", corrected by the audit: ", deparse1(fit$formula)), paste(how, collapse = "; "))
}

#' @export
summary.docsieve_regression <- function(object, ...) {
  table <- object$table
  coefficients <- cbind(table$estimate, table$se, table$estimate / table$se, table$p_value)
  dimnames(coefficients) <- list(table$term, c("Estimate", "Std. Error", "t value", "Pr(>|t|)"))
  object$coefficients <- coefficients
  structure(object, class = "summary.docsieve_regression")
}

#' @export
print.summary.docsieve_regression <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  write_lines(c(regression_heading(x), "", "Coefficients:"))
  coefficients <- x$coefficients
  rownames(coefficients) <- harmless(rownames(coefficients))
  stats::printCoefmat(coefficients, digits = digits, ...)
  write_lines(c("", strwrap(x$notes, exdent = 2)))
  invisible(x)
}

#' @exportS3Method stats::vcov
vcov.docsieve_regression <- function(object, ...) {
  object$vcov
}

#' @exportS3Method stats::nobs
nobs.docsieve_regression <- function(object, ...) {
  object$nobs
}

#' @exportS3Method stats::confint
confint.docsieve_regression <- function(object, parm, level = 0.95, ...) {
  if (!is.numeric(level) || length(level) != 1 || !isTRUE(level > 0 && level < 1)) {
    abort("input", "The level must lie between 0 and 1, such as 0.95; got ", deparse1(level), ".")
  }
  tails <- (1 + c(-level, level)) / 2
  reach <- stats::qt(tails[2], object$df) * object$table$se
  limits <- object$coefficients + cbind(-reach, reach)
  colnames(limits) <- paste(format(100 * tails, trim = TRUE, digits = 3), "%")
  if (missing(parm)) limits else limits[parm, , drop = FALSE]
}

#' @export
as.data.frame.docsieve_regression <- function(x, ...) {
  x$table
}

# nolint start: object_name_linter. These are broom's names.

#' @rdname sieve_regression
#' @param conf.int,conf.level Whether to add `conf.low` and `conf.high`, and at which level.
#' @param exponentiate Give a logit's estimates and limits as odds ratios.
#' @exportS3Method generics::tidy
tidy.docsieve_regression <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE,
                                     ...) {
  table <- x$table
  scaled <- if (exponentiate) exp else identity
  tidied <- data.frame(
    term = table$term, estimate = scaled(table$estimate), std.error = table$se,
    statistic = table$estimate / table$se, p.value = table$p_value
  )
  if (conf.int) {
    tidied[c("conf.low", "conf.high")] <- scaled(unname(stats::confint(x, level = conf.level)))
  }
  tidied
}

#' @rdname sieve_regression
#' @exportS3Method generics::glance
glance.docsieve_regression <- function(x, ...) {
  data.frame(nobs = x$nobs)
}

# nolint end
