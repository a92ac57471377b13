# Values as they cross between R and Python. The other end is python/docsieve/rhost/values.py.

frame_tag <- ".docsieve"

# A vector of length one crosses as a single value. Where a list is meant, give as.list() of it.
to_python <- function(x, argument = "") {
  if (is.null(x) || inherits(x, "python.builtin.object") || (is.array(x) && is.numeric(x))) {
    return(x)
  }
  if (is.data.frame(x)) {
    columns <- unname(Map(column_to_python, x, names(x)))
    about <- list(names = as.list(as_utf8(names(x))), attrs = result_attributes(x))
    return(c(stats::setNames(list(columns), frame_tag), about))
  }
  if (is.list(x)) {
    return(lapply(x, to_python, argument))
  }
  what <- if (nzchar(argument)) paste0("`", argument, "`") else "An argument"
  if (!is.atomic(x)) {
    abort("input", what, " cannot be a ", class(x)[1], ".")
  }
  if (anyNA(x)) {
    abort("input", what, " cannot be or hold NA. Give a value, or leave it out.")
  }
  x <- if (is.object(x) || is.character(x)) as_utf8(as.character(x), what) else as.vector(x)
  if (length(x) == 1) x else as.list(x)
}

# What a result says of itself. Other attributes stay in R: those of other packages may be anything.
result_attributes <- function(x) {
  named <- c("caveats", "subject", "question", "outcome", "model", "n")
  own <- attributes(x)[intersect(named, names(attributes(x)))]
  own <- Filter(function(one) is.vector(one) && is.atomic(one) && length(one) && !anyNA(one), own)
  own$caveats <- if (!is.null(own$caveats)) as.list(own$caveats)
  own
}

column_to_python <- function(x, name) {
  what <- paste0('Column "', name, '"')
  if (NCOL(x) != 1 || is.data.frame(x)) {
    abort("input", what, " holds a table. Flatten it, or leave it out.")
  }
  about <- list()
  if (is.factor(x)) {
    x <- factor(x, stats::na.omit(levels(x)))
    levels <- as.list(as_utf8(levels(x), what))
    about <- list(kind = "factor", levels = levels, ordered = is.ordered(x))
  } else if (inherits(x, "Date")) {
    about <- list(kind = "date")
  } else if (inherits(x, "POSIXt")) {
    x <- as.POSIXct(x)
    zone <- time_zone(x)
    if (!zone %in% OlsonNames()) {
      # Python knows zones by name only. The time on the clock keeps the day.
      x <- as.POSIXct(format(x, "%Y-%m-%d %H:%M:%OS6"), "UTC", format = "%Y-%m-%d %H:%M:%OS")
      zone <- "UTC"
    }
    about <- list(kind = "time", zone = zone)
  } else if (inherits(x, "integer64")) {
    need_package("bit64")
    x <- as.character(x)
    about <- list(kind = "integer64")
  } else if (is.list(x)) {
    x <- vapply(x, function(cell) if (all(is.na(cell))) NA_character_ else toString(cell), "")
  } else if (is.complex(x) || is.raw(x)) {
    x <- as.character(x)
  }
  x <- as.vector(unclass(x))
  values <- as.list(if (is.character(x)) as_utf8(x, what) else x)
  values[is.na(x)] <- list(NULL)
  utils::modifyList(list(kind = typeof(x), values = values), about)
}

time_zone <- function(x) {
  zone <- attr(x, "tzone")[1] %||% ""
  if (nzchar(zone)) zone else suppressWarnings(Sys.timezone())
}

# enc2utf8() alone would turn a byte that it cannot read into the text "<e9>".
as_utf8 <- function(x, what = "A name") {
  latin1 <- Encoding(x) == "latin1" | (Encoding(x) == "unknown" & l10n_info()$`Latin-1`)
  x[latin1] <- enc2utf8(x[latin1])
  if (any(invalid <- !validUTF8(x))) {
    warning(warningCondition(
      paste0(
        what, " is not UTF-8 in ", sum(invalid), " of ", length(x), " values, which were read as ",
        "Windows-1252. If they are in another encoding, convert them with iconv()."
      ),
      class = "docsieve_encoding_warning"
    ))
    x[invalid] <- iconv(x[invalid], "CP1252", "UTF-8", sub = "byte")
  }
  Encoding(x) <- "UTF-8"
  x
}

from_python <- function(x) {
  if (!is.list(x) || is.object(x)) {
    return(x)
  }
  if (frame_tag %in% names(x)) {
    columns <- lapply(x[[frame_tag]], column_from_python)
    table <- list2DF(stats::setNames(columns, x$names), nrow = x$n)
    filled <- x$attrs[lengths(x$attrs) > 0]
    for (name in names(filled)) {
      attr(table, name) <- from_python(filled[[name]])
    }
    return(table)
  }
  lapply(x, from_python)
}

column_from_python <- function(column) {
  values <- if (column$kind == "list") from_python(as.list(column$values)) else column$values
  places <- cumsum(column$present)
  values <- c(values)[ifelse(c(column$present), places, NA_integer_)]
  switch(column$kind,
    character = as.character(unlist(replace(values, lengths(values) == 0, NA))),
    factor = factor(values, seq_along(column$levels), unlist(column$levels), NA, column$ordered),
    date = .Date(values),
    time = .POSIXct(values, column$zone),
    as.vector(values, column$kind)
  )
}

with_class <- function(x, class) {
  class(x) <- c(class, "docsieve_result", class(x))
  x
}

# Part of a result rests on what the whole does. subset() would drop the attributes that say so.
#' @export
`[.docsieve_result` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) {
    lost <- setdiff(names(attributes(x)), names(attributes(part)))
    attributes(part)[lost] <- attributes(x)[lost]
  }
  part
}

# Text without control characters, with which it could steer the terminal.
harmless <- function(text) {
  valid <- iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte")
  gsub("[^\\P{Cc}\t\n]", "", valid, perl = TRUE)
}

write_lines <- function(text) {
  writeLines(harmless(text))
}
