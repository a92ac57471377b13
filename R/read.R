#' Read documents and keywords
#'
#' `sieve_read()` reads a corpus from files, `sieve_dataset()` loads a named data set, and
#' `sieve_read_keywords()` reads a keyword list or a dictionary.
#'
#' @param path For a corpus: a table (CSV, XLSX, Parquet, JSON, Stata, SPSS or RDS); a download from
#'   Nexis, Factiva, ProQuest, Web of Science, Scopus or PubMed; RIS or BibTeX; tweets, Reddit or
#'   Telegram; text, PDF, Word or HTML documents; or a folder, ZIP file, glob or vector of these.
#'   For keywords: a text or YAML file, or a LIWC, WordStat, Yoshikoder or Lexicoder dictionary.
#' @param text The column of texts, or several to be joined. By default, the one that plainly is the
#'   text.
#' @param id The column of unique ids. By default `doc_id`, or else 1, 2, 3 and so on.
#' @param label The column of labels. An empty label becomes `NA`.
#' @param positive The label that means relevant, unless labels are `TRUE`/`FALSE`, 1/0, yes/no or
#'   the like.
#' @param encoding A text file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
#' @param sheet A workbook's sheet, by name or by number.
#' @return A data frame of `doc_id`, `text`, `label` (logical) and the metadata, which every
#'   `sieve_` function and [quanteda::corpus()] take as it is. For keywords, a character vector.
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c("id;body;oil", "007;Crude rose.;ja", "008;Wheat fell.;nein"), file)
#' sieve_read(file, text = "body", id = "id", label = "oil")
#'
#' str(sieve_dataset("synthetic"))
#'
#' file <- tempfile(fileext = ".txt")
#' writeLines(c("flood*", "storm surge"), file)
#' sieve_read_keywords(file)
#' @export
sieve_read <- function(path, text = NULL, id = NULL, label = NULL, positive = NULL,
                       encoding = NULL, sheet = NULL) {
  corpus_to_table(python(
    "read_corpus",
    path = expanded(path), text = text, id = id, label = label, positive = positive,
    encoding = encoding, sheet = sheet
  ))
}

#' @rdname sieve_read
#' @param name `"reuters"`, `"sbic"`, `"manifestos"`, `"germeval"`, `"mr"` or `"cr"`, which are read
#'   from the folder in `DOCSIEVE_DATA` or else downloaded; or `"synthetic"`, which is generated.
#' @param topic The category that counts as relevant, such as `"grain"` for Reuters.
#' @param readings For `"manifestos"`, give the crowd workers' single answers in place of the
#'   documents: `doc_id`, `coder`, `label` and `stance`.
#' @export
sieve_dataset <- function(name, topic = NULL, readings = FALSE) {
  if (isTRUE(readings)) {
    if (!is.null(topic)) {
      abort("input", "The `readings` are about the default topic. Leave out `topic`.")
    }
    return(python("datasets.readings", name = name))
  }
  corpus_to_table(python("datasets.load", name = name, topic = topic))
}

#' @rdname sieve_read
#' @param category The dictionary's categories to take, with `"A.B"` for a nested one. By default,
#'   all.
#' @export
sieve_read_keywords <- function(path, category = NULL, encoding = NULL) {
  keywords <- python(
    "read_keywords",
    path = full_path(path, "path"), category = category, encoding = encoding
  )
  if (length(keywords) == 1) I(keywords) else as.character(keywords) # one phrase is no query
}

expanded <- function(path) {
  if (!is.character(path)) {
    abort("input", "`path` must name files. A data frame needs no reading: give it as it is.")
  }
  path.expand(path)
}

corpus_to_table <- function(corpus) {
  structure(python_method(corpus, "to_pandas"), docsieve_name = python_method(corpus, "name"))
}
