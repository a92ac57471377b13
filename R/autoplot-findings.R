#' @rdname sieve_prevalence
#' @param object What `sieve_prevalence()` or `sieve_contrast()` gave.
#' @param ... Not used.
#' @exportS3Method ggplot2::autoplot
autoplot.docsieve_prevalence <- function(object, ...) {
  object <- in_panels(object)
  if (!python("reports.project.finding_figures:is_trend", object)) {
    object$group <- top_down(with_missing(object$group))
    limits <- c(0, python("reports.project.finding_figures:axis_end", object))
    plot <- plot_findings(object, 0.55, "Share of documents") + ggplot2::coord_flip(ylim = limits)
    return(plot + cut_bands(object, limits[2], ">"))
  }
  of_one_subject <- if (names(object)[1] == "subject") object[[1]] == object[[1]][1] else TRUE
  unplaced <- sum(object$n_documents[is.na(object$group) & of_one_subject])
  object <- object[!is.na(object$group), ]
  limits <- c(0, python("reports.project.finding_figures:axis_end", object))
  lines <- list(
    ggplot2::geom_line(
      ggplot2::aes(y = .data$as_retrieved),
      colour = finding_marks["as retrieved", "colour"], linetype = "dotted", na.rm = TRUE
    ),
    ggplot2::geom_line(ggplot2::aes(y = .data$estimate), colour = accent, na.rm = TRUE)
  )
  caption <- if (unplaced) paste("Not shown:", unplaced, "documents that have no place here.")
  plot_findings(object, 0.96, "Share of documents") + lines + cut_bands(object, limits[2], "^") +
    (if (is.integer(object$group)) ggplot2::scale_x_continuous(breaks = whole_breaks)) +
    ggplot2::coord_cartesian(ylim = limits) + ggplot2::labs(caption = caption)
}

#' @rdname sieve_prevalence
#' @exportS3Method ggplot2::autoplot
autoplot.docsieve_contrast <- function(object, ...) {
  object <- in_panels(object)
  object$group <- top_down(paste0(object$first, "\nless ", object$second))
  answer <- object[["answer"]][1]
  is_mean <- identical(answer, mean_answer)
  of <- if (is.null(answer)) "documents" else paste0('"', answer, '" answers')
  axis <- paste("Difference in the", if (is_mean) "mean answer" else paste("share of", of))
  plot_findings(object, 0.3, axis, if (is_mean) ggplot2::waiver() else as_percent) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey40") +
    ggplot2::coord_flip()
}

# Of several `by` columns, the last of dates or numbers, or else the last, becomes the `group`. The
# others name the panel, with the subject.
in_panels <- function(table) {
  ends <- match(c("group", "n_documents"), names(table))
  by <- names(table)[which(seq_along(table) > ends[1] & seq_along(table) < ends[2])]
  others <- NULL
  if (length(by) > 1) {
    in_order <- by[vapply(table[by], inherits, NA, c("integer", "numeric", "Date"))]
    along <- utils::tail(c(by, in_order), 1)
    table$group <- table[[along]]
    others <- lapply(table[setdiff(by, along)], with_missing)
  }
  parts <- c(if (names(table)[1] == "subject") table[1], others)
  if (length(parts)) {
    panel <- do.call(paste, c(unname(parts), sep = ", "))
    table$.panel <- factor(panel, unique(panel))
  }
  table
}

as_percent <- function(share) {
  paste0(signif(100 * share, 3), "%")
}

whole_breaks <- function(limits) {
  unique(round(pretty(limits)))
}

with_missing <- function(values) {
  ifelse(is.na(values), "(missing)", as.character(values))
}

# An arrowhead on each band that goes on past the axis's end.
cut_bands <- function(table, end, arrowhead) {
  cut <- table[which(table$high > end), ]
  if (nrow(cut)) ggplot2::geom_text(data = cut, y = end, label = arrowhead, colour = "grey40")
}

finding_marks <- data.frame(
  colour = c("#E69F00", "#0072B2"), shape = c(5, 16), row.names = c("as retrieved", "estimate")
)

# The intervals as bars of this `width`, and the estimates as points on them.
plot_findings <- function(table, width, axis, labels = as_percent) {
  width <- width * if (is.factor(table$group)) 1 else ggplot2::resolution(c(table$group), FALSE)
  band <- ggplot2::aes(
    y = (.data$low + .data$high) / 2, height = .data$high - .data$low, fill = "95% interval"
  )
  mark <- function(column, name) {
    at <- ggplot2::aes(y = .data[[column]], colour = name, shape = name)
    ggplot2::geom_point(at, size = 2, na.rm = TRUE)
  }
  legend <- lapply(names(finding_marks), function(aesthetic) {
    values <- stats::setNames(finding_marks[[aesthetic]], rownames(finding_marks))
    ggplot2::scale_discrete_manual(aesthetic, name = NULL, values = values, breaks = names(values))
  })
  n_panels <- nlevels(table[[".panel"]])
  ggplot2::ggplot(table, ggplot2::aes(.data$group)) +
    ggplot2::geom_tile(band, width = width, na.rm = TRUE) +
    (if ("as_retrieved" %in% names(table)) mark("as_retrieved", "as retrieved")) +
    mark("estimate", "estimate") +
    legend +
    ggplot2::scale_fill_manual(NULL, values = paste0(accent, "40")) +
    ggplot2::scale_y_continuous(labels = labels) +
    (if (n_panels) ggplot2::facet_wrap(".panel", ncol = ceiling(sqrt(n_panels / 3)))) +
    ggplot2::labs(x = NULL, y = axis) +
    plain_theme()
}
