round_trip <- function(x, ...) {
  sieve_documents(sieve_open(sieve_project(x, tempfile(), encoder = "none", ...)$folder))
}

awkward <- data.frame(
  doc_id = c("1234567890123456789", "1234567890123456790", "007"),
  text = c("Stra\u00dfe \u77f3\u6cb9 \U0001f600", "NA", "b"),
  party = factor(c("left", NA, "right"), c("right", "left", "unused")),
  rank = ordered(c("low", "high", NA), c("low", "high")),
  day = as.Date(c("1601-02-03", NA, "2024-02-29")),
  time = as.POSIXct(c("2021-03-28 03:30:00.25", "1950-01-01 00:00:00", NA), tz = "Europe/Berlin"),
  flag = c(NA, TRUE, FALSE),
  count = c(1L, NA, -3L),
  weight = c(30, NA, Inf),
  word = c(NA, "NA", "")
)

test_that("every kind of column returns from a stored project as it was", {
  expect_identical(round_trip(awkward), awkward)
  expect_identical(round_trip(tibble::as_tibble(awkward)), awkward)
})

test_that("one-row frames, and columns of NA alone, return as they were", {
  for (row in 1:3) {
    one <- data.frame(awkward[row, ], row.names = NULL)
    one$day <- if (!is.na(one$day)) one$day
    expect_equal(round_trip(one), one)
  }
})

test_that("a quanteda corpus comes back with its names and docvars", {
  corpus <- quanteda::corpus(awkward)
  back <- sieve_corpus(sieve_keywords(corpus, "b"), relevant_only = FALSE)
  expect_identical(as.character(back), as.character(corpus))
  expect_identical(quanteda::docvars(back)[names(awkward)[-(1:2)]], quanteda::docvars(corpus))
  expect_equal(quanteda::docnames(sieve_corpus(sieve_keywords(corpus, "b"))), "007")
  expect_equal(quanteda::ndoc(sieve_corpus(sieve_keywords(corpus, "absent"))), 0)
})

test_that("numeric ids keep their digits, or are refused", {
  long <- data.frame(id = bit64::as.integer64(awkward$doc_id[1:2]), text = c("a", "b"))
  expect_equal(round_trip(long, id = "id")$doc_id, awkward$doc_id[1:2])
  expect_equal(round_trip(long)$id, awkward$doc_id[1:2])
  long$id <- c(1e5, 3e10)
  project <- sieve_project(long, tempfile(), id = "id", encoder = "none") |>
    sieve_add_labels(data.frame(doc_id = 1e5, label = TRUE))
  expect_equal(sieve_documents(project)$doc_id, c("100000", "30000000000"))
  expect_equal(sieve_labels(project)$doc_id, "100000")
  long$id <- c(1, 1234567890123456789)
  expect_input_error(round_trip(long, id = "id"), "lose digits")
})

test_that("Latin-1 is read in texts, names and keywords", {
  latin1 <- iconv("M\u00fcller", "UTF-8", "latin1")
  table <- stats::setNames(data.frame(latin1, factor(latin1)), c("text", latin1))
  expect_equal(unname(sapply(round_trip(table)[-1], as.character)), rep("M\u00fcller", 2))
  expect_true(predict(sieve_keywords("m\u00fcller", latin1))$relevant)
  unmarked <- rawToChar(charToRaw(latin1))
  expect_warning(back <- round_trip(unmarked), class = "docsieve_encoding_warning")
  expect_equal(back$text, "M\u00fcller")
})

test_that("an NA text is empty, and a factor of texts is its texts", {
  expect_equal(round_trip(c("a", NA))$text, c("a", ""))
  expect_equal(round_trip(data.frame(text = factor(c("b", NA, "a"))))$text, c("b", "", "a"))
  expect_equal(predict(sieve_keywords(c("NA", NA), "na"))$relevant, c(TRUE, FALSE))
})

test_that("NA labels stay unlabelled, whatever their type", {
  kinds <- list(c(TRUE, NA, FALSE), c(1, NA, 0), c(1L, NA, 0L), factor(c("yes", NA, "no")))
  for (label in kinds) {
    project <- sieve_project(c("a", "b", "c"), tempfile(), label = label, encoder = "none")
    expect_equal(sieve_labels(project)$doc_id, c("1", "3"))
    expect_equal(sieve_labels(project)$label, c(TRUE, FALSE))
  }
  sieve_add_labels(project, c("2" = NA))
  expect_equal(summary(project)$n_labelled, 2)
})

test_that("random strings and numbers cross both ways unchanged", {
  withr::local_seed(1)
  for (n in c(1, 2, 50)) {
    words <- replicate(n, intToUtf8(sample(c(1:0x2fff, 0x1f600:0x1f64f), sample(0:8, 1))))
    table <- data.frame(word = words, x = rnorm(n) * 1e300, i = sample(.Machine$integer.max, n))
    table[runif(n) < 0.3, ] <- NA
    copied <- python_method(reticulate::import("copy"), "copy", table)
    expect_equal(is.na(copied), is.na(table))
    expect_identical(lapply(copied, as.character), lapply(table, as.character))
  }
})

test_that("added documents leave the columns of earlier ones as they were", {
  project <- sieve_project(awkward, tempfile(), encoder = "none")
  noon <- as.POSIXct("2020-01-01 12:00", tz = "Asia/Tokyo")
  here <- as.POSIXct("2020-01-01 12:00", tz = "Europe/Berlin")
  more <- data.frame(doc_id = "new", text = "c", party = factor("green"), time = here)
  both <- sieve_documents(sieve_add_documents(project, more))
  expect_identical(both$party, c(awkward$party, more$party))
  expect_identical(both$time, .POSIXct(c(awkward$time, here), "Europe/Berlin"))
  sieve_add_documents(project, data.frame(doc_id = "day", text = "d", day = noon, time = noon))
  expect_identical(sieve_documents(project)$time[5], "2020-01-01 12:00:00+09:00")
  expect_match(sieve_documents(project)$day[5], "2020-01-01 12:00", fixed = TRUE)
})

test_that("labels that are named by id go to their documents", {
  stored <- function(label) {
    labels <- sieve_labels(sieve_project(awkward, tempfile(), label = label, encoder = "none"))
    labels$label[match(awkward$doc_id, labels$doc_id)]
  }
  named <- setNames(c(TRUE, FALSE, FALSE), awkward$doc_id)
  expect_identical(stored(rev(named)), c(TRUE, FALSE, FALSE))
  expect_identical(stored(named[c(3, 1)]), c(TRUE, NA, FALSE))
  expect_identical(stored(setNames(named, letters[1:3])), c(TRUE, FALSE, FALSE))
  expect_input_error(stored(c(named[1:2], "7" = TRUE)), '"7" is repeated or no document')
})

test_that("an exported CSV gives read.csv() logical columns", {
  project <- sieve_add_labels(new_news_project(), news[1:200, ])
  sieve_retrieve(project)
  path <- withr::local_tempfile(fileext = ".csv")
  sieve_export(project, path)
  columns <- c("relevant", "prediction", "label")
  expect_identical(utils::read.csv(path)[columns], as.data.frame(project)[columns])
})

test_that("a table's attrs arrive as attributes", {
  attrs <- list(
    notes = list("a", "b"), caveats = list(), level = 0.95, covariance = list(c(1, 2), c(3, 4.5)),
    one = list(list(0.5)), model = list(family = "binomial", terms = c("x", "y"))
  )
  python("rhost.values:TAG")
  owner <- reticulate::import("types", convert = FALSE)$SimpleNamespace()
  owner$set <- reticulate::py_eval("lambda table, attrs: table.attrs.update(attrs) or table", FALSE)
  table <- python_method(owner, "set", data.frame(x = 1), attrs)
  expect_identical(attr(table, "notes"), c("a", "b"))
  expect_null(attr(table, "caveats"))
  expect_identical(attr(table, "level"), 0.95)
  expect_equal(attr(table, "covariance"), rbind(c(1, 2), c(3, 4.5)))
  expect_identical(attr(table, "one"), matrix(0.5))
  expect_identical(attr(table, "model"), list(family = "binomial", terms = c("x", "y")))
})
