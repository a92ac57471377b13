#' What the relevant documents say
#'
#' Each answer's share among the relevant documents, those that nobody has read included. The
#' intervals allow for missed and wrongly retrieved documents, for how the training labels were
#' chosen, and for the coders' errors. To test a difference, give [sieve_contrast()] the `question`;
#' for a model, name it in the formula of [sieve_regression()].
#'
#' @inheritParams sieve_prevalence
#' @param question The name of a question from [sieve_add_question()].
#' @param by A column of the metadata, or several, or none for the whole corpus.
#' @param mean Give an ordered question's mean instead. Its answers count from 1, and
#'   `"cannot tell"` is left out.
#' @return A row per `group` and `answer`: the `estimate`, `se`, `low` and `high`, and the group's
#'   number of relevant documents with an answer, `n_answered`. A group with none has no estimate.
#'   `"cannot tell"` has a row if anyone said it. `autoplot()` stacks the shares, and shows each
#'   with its interval.
#' @examples
#' news <- head(sieve_dataset("synthetic"), 600)
#' news$levee <- ifelse(news$label, grepl("levee", news$text), NA)
#' project <- sieve_project(news[c("doc_id", "text", "outlet")], tempfile(), "flood*",
#'   encoder = "none"
#' )
#' sieve_add_question(project, "levee", c("no", "yes"))
#' audit <- sieve_draw_audit(project, 200)
#' sieve_add_labels(project, news[news$doc_id %in% audit$doc_id, ], coder = "ab")
#'
#' (answers <- sieve_answers(project, "levee", by = "outlet"))
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(answers)
#' @export
sieve_answers <- function(project, question, by = NULL, period = NULL, mean = FALSE,
                          date_order = NULL, weights = NULL) {
  table <- in_audit(
    project, "answers",
    question = question, by = by, period = period, mean = mean, date_order = date_order,
    weights = weights
  )
  with_class(table, "docsieve_answers")
}

mean_answer <- "(mean)"

#' @rdname sieve_answers
#' @param object What `sieve_answers()` gave.
#' @param ... Not used.
#' @exportS3Method ggplot2::autoplot
autoplot.docsieve_answers <- function(object, ...) {
  is_trend <- python("reports.project.finding_figures:is_trend", object)
  caption <- if (is_trend && anyNA(object$group)) "Not shown: documents that have no place here."
  if (is_trend) {
    object <- object[!is.na(object$group), ]
  } else {
    object$group <- top_down(paste0(with_missing(object$group), " (n = ", object$n_answered, ")"))
  }
  answers <- as.character(unique(object$answer))
  colours <- python(
    "reports.project.answer_figures:answer_colours", as.list(answers), is.ordered(object$answer)
  )
  colours <- stats::setNames(unlist(colours), answers)
  is_mean <- identical(answers, mean_answer)
  ggplot2::ggplot(object, ggplot2::aes(.data$group, .data$estimate)) +
    answer_layers(object, is_trend, is_mean) +
    ggplot2::scale_discrete_manual(c("colour", "fill"), values = colours, name = NULL) +
    ggplot2::guides(colour = "none") +
    ggplot2::scale_y_continuous(labels = if (is_mean) ggplot2::waiver() else as_percent) +
    (if (is.integer(object$group)) ggplot2::scale_x_continuous(breaks = whole_breaks)) +
    (if (!is_trend) list(ggplot2::scale_x_discrete(drop = FALSE), ggplot2::coord_flip())) +
    ggplot2::facet_wrap(".panel", ncol = if (is_trend) 1 else 2) +
    ggplot2::labs(x = NULL, y = NULL, caption = caption) +
    plain_theme()
}

# In one panel the stacked shares, and in another each with its interval. A mean has only that.
answer_layers <- function(table, is_trend, is_mean) {
  panels <- c("Share of relevant documents", "With 95% intervals")
  panels <- if (is_mean) "Mean answer, with 95% interval" else panels
  within <- function(rows, place) {
    rows$.panel <- factor(rep(panels[place], nrow(rows)), panels)
    rows
  }
  step <- if (is_trend) ggplot2::resolution(as.numeric(table$group), FALSE) else 1
  known <- table[!is.na(table$estimate), ]
  unknown <- table[is.na(table$estimate) & !duplicated(table$group), ]
  unknown$estimate <- rep(if (is_mean) mean(known$estimate) else 0.5, nrow(unknown))
  order <- if (is_trend) known$answer else top_down(known$answer)
  list(
    if (!is_mean) {
      ggplot2::geom_col(
        ggplot2::aes(fill = .data$answer), within(known, 1),
        position = ggplot2::position_stack(reverse = TRUE), width = 0.8 * step
      )
    },
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high, colour = .data$answer, group = order),
      within(known, length(panels)),
      position = ggplot2::position_dodge(0.55 * step), size = 0.3
    ),
    ggplot2::geom_text(
      data = within(unknown, 1), label = "no answers", angle = 90 * is_trend, colour = "grey40"
    )
  )
}
