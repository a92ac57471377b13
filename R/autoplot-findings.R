#' @rdname sieve_prevalence
#' @param object What `sieve_prevalence()` or `sieve_contrast()` gave.
#' @param ... Not used.
#' @exportS3Method ggplot2::autoplot
autoplot.docsieve_prevalence <- function(object, ...) {
  if (!python("reports.project.finding_figures:is_trend", object)) {
    object$group <- top_down(ifelse(is.na(object$group), "(missing)", as.character(object$group)))
    limits <- c(0, python("reports.project.finding_figures:axis_end", object))
    plot <- plot_findings(object, 0.55, "Share of documents") + ggplot2::coord_flip(ylim = limits)
    return(plot + cut_bands(object, limits[2], ">"))
  }
  unplaced <- max(0, object$n_documents[is.na(object$group)])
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
    ggplot2::coord_cartesian(ylim = limits) + ggplot2::labs(caption = caption)
}

#' @rdname sieve_prevalence
#' @exportS3Method ggplot2::autoplot
autoplot.docsieve_contrast <- function(object, ...) {
  object$group <- top_down(paste0(object$first, "\nless ", object$second))
  plot_findings(object, 0.3, "Difference in the share of documents") +
    ggplot2::geom_hline(yintercept = 0, colour = "grey40") +
    ggplot2::coord_flip()
}

# An arrowhead on each band that goes on past the axis's end.
cut_bands <- function(table, end, arrowhead) {
  cut <- table[which(table$high > end), ]
  if (nrow(cut)) ggplot2::geom_text(data = cut, y = end, label = arrowhead, colour = "grey40")
}

finding_marks <- data.frame(
  colour = c("#E69F00", "#0072B2", "#D55E00"), shape = c(5, 16, 1), size = c(2, 2, 5),
  row.names = c("as retrieved", "estimate", "audit contradicts the model")
)
finding_bands <- c("95%, needs no model" = "#0072B221", "95%, by the model" = "#0072B254")

# Both intervals as bars of this `width`, and the estimates as points on them.
plot_findings <- function(table, width, axis) {
  width <- width * if (is.factor(table$group)) 1 else ggplot2::resolution(c(table$group), FALSE)
  band <- function(low, high, name) {
    middle <- ggplot2::aes(
      y = (.data[[low]] + .data[[high]]) / 2, height = .data[[high]] - .data[[low]], fill = name
    )
    ggplot2::geom_tile(middle, width = width, na.rm = TRUE)
  }
  mark <- function(column, name, rows = TRUE) {
    at <- ggplot2::aes(y = .data[[column]], colour = name, shape = name, size = name)
    ggplot2::geom_point(at, table[rows, ], na.rm = TRUE)
  }
  legend <- lapply(names(finding_marks), function(aesthetic) {
    values <- stats::setNames(finding_marks[[aesthetic]], rownames(finding_marks))
    ggplot2::scale_discrete_manual(aesthetic, name = NULL, values = values, breaks = names(values))
  })
  ggplot2::ggplot(table, ggplot2::aes(.data$group)) +
    band("low", "high", "95%, needs no model") +
    band("model_low", "model_high", "95%, by the model") +
    mark("as_retrieved", "as retrieved") +
    mark("estimate", "estimate") +
    mark("estimate", "audit contradicts the model", table$contradicted) +
    legend +
    ggplot2::scale_fill_manual(NULL, values = finding_bands, breaks = names(finding_bands)) +
    ggplot2::scale_y_continuous(labels = function(share) paste0(signif(100 * share, 3), "%")) +
    (if ("subject" %in% names(table)) ggplot2::facet_wrap("subject", ncol = 1)) +
    ggplot2::labs(x = NULL, y = axis) +
    plain_theme() +
    ggplot2::theme(legend.box = "vertical", legend.spacing.y = ggplot2::unit(0, "lines"))
}
