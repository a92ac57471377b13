# An R formula as the audit's regression takes it. The other end is rhost/regression.py.

# The formula's terms, with `.` for all of these `columns`. Any other name must be found beside it.
formula_terms <- function(formula, columns) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort("input", "`formula` must be a formula with two sides, as in `relevant ~ outlet`.")
  }
  columns <- union("relevant", columns)
  empty <- list2DF(stats::setNames(rep(list(logical()), length(columns)), columns))
  if ("." %in% all.vars(formula)) {
    formula <- stats::formula(evaluating(stats::terms(formula, data = empty, simplify = TRUE)))
  }
  if (!"relevant" %in% all.vars(formula)) {
    abort("input", "`formula` must use `relevant`, as in `relevant ~ outlet`.")
  }
  terms <- evaluating(stats::terms(formula))
  # A name such as `date` is also that of a function, which cannot stand alone as a variable.
  alone <- vapply(Filter(is.name, as.list(attr(terms, "variables"))[-1]), as.character, "")
  for (name in setdiff(alone, columns)) {
    found <- get0(name, environment(formula))
    if (is.null(found) || is.function(found)) {
      abort(
        "input", 'There is no column "', name, '". The columns are: ', toString(columns), ".",
        kind = "no_column", fields = list(column = name, columns = columns)
      )
    }
  }
  terms
}

evaluating <- function(call) {
  tryCatch(call, error = function(error) {
    abort("input", "`formula` cannot be evaluated: ", conditionMessage(error))
  })
}

# Which of the `usable` rows of `data` are `complete`; and for those, the design matrix `x` and the
# outcome `y` as glm() would make them, with every document irrelevant and then with all relevant.
evaluate_formula <- function(terms, data, usable) {
  if (!is.null(attr(terms, "offset"))) {
    abort("input", "`formula` cannot have an offset. Use sieve_plausible_values() with glm().")
  }
  frame_of <- function(terms, relevant) {
    data$relevant <- rep_len(relevant, nrow(data))
    evaluating(stats::model.frame(terms, data, na.action = stats::na.pass))
  }
  # These terms remember the bases of poly(), scale() and splines.
  fixed <- attr(frame_of(terms, c(0, 1)), "terms")
  frames <- list(frame_of(fixed, 0), frame_of(fixed, 1))
  complete <- usable & stats::complete.cases(frames[[1]]) & stats::complete.cases(frames[[2]])
  if (!any(complete)) {
    abort("input", "No document has a value for every variable of the formula.")
  }
  mixed <- rep_len(c(0, 0, 1), nrow(data))
  frames[[3]] <- frame_of(terms, mixed)
  stacked <- stack_frames(lapply(frames, function(frame) frame[complete, , drop = FALSE]))
  matrix <- cbind(outcome_of(stacked), evaluating(stats::model.matrix(fixed, stacked)))
  if (ncol(matrix) < 2) {
    abort("input", "`formula` has no term to estimate.")
  }
  check_row_by_row(matrix, data[complete, , drop = FALSE], mixed[complete])
  both <- seq_len(2 * sum(complete))
  list(
    complete = complete, terms = colnames(matrix)[-1],
    x = unname(matrix[both, -1, drop = FALSE]), y = unname(matrix[both, 1, drop = FALSE])
  )
}

# One below another, without unused levels. rbind() would lose contrasts that were set by C().
stack_frames <- function(frames) {
  stacked <- do.call(rbind, c(frames, make.row.names = FALSE))
  for (name in names(Filter(is.factor, stacked))) {
    mixed <- frames[[3]][[name]]
    levels <- intersect(union(levels(mixed), levels(stacked[[name]])), stacked[[name]])
    stacked[[name]] <- factor(stacked[[name]], levels, exclude = NULL)
    if (identical(levels, levels(mixed))) {
      attr(stacked[[name]], "contrasts") <- attr(mixed, "contrasts")
    }
  }
  structure(stacked, terms = attr(frames[[1]], "terms"))
}

outcome_of <- function(frame) {
  outcome <- frame[[1]]
  if (is.character(outcome) || is.factor(outcome)) {
    outcome <- factor(outcome)
    outcome <- if (nlevels(outcome) == 2) as.integer(outcome) - 1
  }
  if (is.null(outcome) || NCOL(outcome) != 1) {
    abort("input", "The outcome must be one column, of numbers or of two values.")
  }
  as.numeric(outcome)
}

# The `matrix` has each document's row if irrelevant, if relevant, and as in `mixed`. A row must
# follow from that document's own answer and `data`, since the audit's model knows nothing else.
check_row_by_row <- function(matrix, data, mixed) {
  n <- nrow(data)
  differ <- function(rows, others) {
    any(abs(matrix[rows, ] - matrix[others, ]) > 1e-6 * (1 + abs(matrix[rows, ])), na.rm = TRUE)
  }
  keys <- do.call(paste, c(list(character(n)), unname(lapply(data, function(x) match(x, x)))))
  first <- match(keys, keys)
  if (differ(seq_len(2 * n), c(first, n + first))) {
    abort(
      "input", "`formula` uses values for each document that are not in the project's metadata. ",
      "Add them by id with sieve_set_metadata()."
    )
  }
  if (differ(2 * n + seq_len(n), mixed * n + seq_len(n))) {
    abort(
      "input", "`formula` pools `relevant` over documents, as a mean or a lag does. ",
      "Fit such a model to sieve_plausible_values()."
    )
  }
}

# Dates and times as numbers, and text as factors.
as_numbers_and_factors <- function(data) {
  data[] <- lapply(data, function(x) {
    if (is.character(x) || is.factor(x)) factor(x) else as.numeric(x)
  })
  data
}
