# An R formula as the audit's regression takes it. The other end is rhost/regression.py.

# What a formula is about: the `name` of a variable that most documents lack, and its `values`.
relevance <- list(name = "relevant", values = c(0, 1))

# The formula's terms, with `.` for all of these `columns`. Any other name must be found beside it.
formula_terms <- function(formula, columns, unknown = "relevant") {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort("input", "`formula` must be a formula with two sides, as in `relevant ~ outlet`.")
  }
  columns <- union(unknown, columns)
  empty <- list2DF(stats::setNames(rep(list(logical()), length(columns)), columns))
  if ("." %in% all.vars(formula)) {
    formula <- stats::formula(evaluating(stats::terms(formula, data = empty, simplify = TRUE)))
  }
  if (!unknown %in% all.vars(formula)) {
    abort("input", "`formula` must use `relevant`, as in `relevant ~ outlet`.")
  }
  terms <- evaluating(stats::terms(formula))
  # A name such as `date` is also that of a function, which cannot stand alone as a variable.
  for (name in setdiff(standing_alone(terms), columns)) {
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

standing_alone <- function(terms) {
  vapply(Filter(is.name, as.list(attr(terms, "variables"))[-1]), as.character, "")
}

evaluating <- function(call) {
  tryCatch(call, error = function(error) {
    abort("input", "`formula` cannot be evaluated: ", conditionMessage(error))
  })
}

# Which of the `usable` rows of `data` are `complete`; and for those, the design matrix `x` and the
# outcome `y` as glm() would make them, with each of the `unknown`'s values in turn for all.
evaluate_formula <- function(terms, data, usable, unknown) {
  if (!is.null(attr(terms, "offset"))) {
    abort("input", "`formula` cannot have an offset. Use sieve_plausible_values() with glm().")
  }
  frame_of <- function(places, terms) {
    data[[unknown$name]] <- unknown$values[rep_len(places, nrow(data))]
    evaluating(stats::model.frame(terms, data, na.action = stats::na.pass))
  }
  each <- seq_along(unknown$values)
  # These terms remember the bases of poly(), scale() and splines.
  fixed <- attr(frame_of(each, terms), "terms")
  frames <- lapply(each, frame_of, fixed)
  complete <- Reduce(`&`, lapply(frames, stats::complete.cases), usable)
  if (!any(complete)) {
    abort("input", "No document has a value for every variable of the formula.")
  }
  mixed <- rep_len(c(1, each), nrow(data))
  frames <- c(frames, list(frame_of(mixed, terms)))
  stacked <- stack_frames(lapply(frames, function(frame) frame[complete, , drop = FALSE]))
  if (is.ordered(stacked[[1]]) && nlevels(stacked[[1]]) > 2 && names(stacked)[1] == unknown$name) {
    stacked[[1]] <- as.integer(stacked[[1]])
  }
  matrix <- cbind(outcome_of(stacked), evaluating(stats::model.matrix(fixed, stacked)))
  if (ncol(matrix) < 2) {
    abort("input", "`formula` has no term to estimate.")
  }
  check_row_by_row(matrix, data[complete, , drop = FALSE], mixed[complete], unknown)
  rows <- seq_len(length(each) * sum(complete))
  list(
    complete = complete, terms = colnames(matrix)[-1],
    x = unname(matrix[rows, -1, drop = FALSE]), y = unname(matrix[rows, 1, drop = FALSE])
  )
}

# One below another, without unused levels. rbind() would lose contrasts that were set by C().
stack_frames <- function(frames) {
  stacked <- do.call(rbind, c(frames, make.row.names = FALSE))
  for (name in names(Filter(is.factor, stacked))) {
    mixed <- frames[[length(frames)]][[name]]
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

# The `matrix` has each document's row for each value, and then for that in `mixed`. A row must
# follow from that document's own answer and `data`, since the audit's model knows nothing else.
check_row_by_row <- function(matrix, data, mixed, unknown) {
  n <- nrow(data)
  starts <- n * (seq_along(unknown$values) - 1)
  differ <- function(rows, others) {
    any(abs(matrix[rows, ] - matrix[others, ]) > 1e-6 * (1 + abs(matrix[rows, ])), na.rm = TRUE)
  }
  keys <- do.call(paste, c(list(character(n)), unname(lapply(data, function(x) match(x, x)))))
  first <- match(keys, keys)
  if (differ(seq_len(length(starts) * n), c(outer(first, starts, `+`)))) {
    abort(
      "input", "`formula` uses values for each document that are not in the project's metadata. ",
      "Add them by id with sieve_set_metadata()."
    )
  }
  if (differ(length(starts) * n + seq_len(n), starts[mixed] + seq_len(n))) {
    abort(
      "input", "`formula` pools `", unknown$name, "` over documents, as a mean or a lag does. ",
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
