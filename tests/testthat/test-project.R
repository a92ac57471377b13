test_that("a project goes from a corpus to an audited selection", {
  project <- new_news_project(quanteda::corpus(transform(news, outlet = factor(outlet))))
  for (round in 1:3) {
    sieve_add_labels(project, answered(sieve_next_batch(project, 30)))
  }
  expect_false(sieve_stop_signal(project)$stop)
  retrieved <- sieve_retrieve(project)
  expect_equal(predict(project), retrieved)
  expect_equal(sieve_audit_widths(project, 100)$size, 100)
  audit <- sieve_draw_audit(project, 100)
  expect_equal(sieve_audit_batch(project), audit)
  sieve_add_labels(project, answered(audit))

  estimates <- sieve_estimate(project)
  recall <- subset(estimates, retrieval == "learner" & measure == "recall")
  truth <- mean(retrieved$relevant[news$label])
  expect_true(recall$low <= truth && truth <= recall$high)
  expect_equal(unique(sieve_differences(project)$second), "keywords-alone")
  bias <- sieve_selection_bias(project, "outlet", "keywords-alone")
  expect_setequal(bias$group, news$outlet)
  expect_draws(ggplot2::autoplot(estimates))
  expect_draws(ggplot2::autoplot(bias))

  table <- as.data.frame(project)
  selection <- sieve_corpus(project)
  expect_equal(quanteda::docnames(selection), table$doc_id[table$relevant])
  expect_equal(selection$outlet, factor(news$outlet)[table$relevant])
  files <- tempfile(fileext = c(".csv", ".csv", ".html"))
  project |>
    sieve_export(files[1], relevant_only = TRUE) |>
    sieve_export_labels(files[2]) |>
    sieve_report(files[3], by = "outlet")
  expect_equal(as.character(read.csv(files[1])$doc_id), quanteda::docnames(selection))
  expect_equal(nrow(read.csv(files[2])), 190)
  expect_match(readLines(files[3], warn = FALSE), "coast", all = FALSE)
})

test_that("dates and factors can be checked for selection bias", {
  dated <- transform(
    news,
    day = as.Date("2020-12-01") + 1:600, time = as.POSIXct("2020-12-01", "UTC") + 86400 * 1:600,
    many = factor(replace(1:600 %% 30, 1:9, NA)), size = ordered(year > 2020, labels = c("s", "l"))
  )
  project <- new_news_project(dated) |> sieve_add_labels(news[1:200, ])
  sieve_add_labels(project, answered(sieve_draw_audit(project, 50)))
  groups <- function(by) unique(sieve_selection_bias(project, by)$group)
  expect_equal(groups("day"), c("2020", "2021", "2022"))
  expect_equal(groups("time"), c("2020", "2021", "2022"))
  expect_contains(groups("many"), c("(other)", "(missing)"))
  expect_equal(groups("size"), c("s", "l"))
})

test_that("labels come from vectors, sheets and another project", {
  project <- new_news_project() |>
    sieve_add_labels(list("1" = TRUE, "2" = "unsure"), coder = "ab") |>
    sieve_add_labels(c("1" = 0), coder = "cd")
  labels <- sieve_labels(project)
  expect_equal(labels$label, c(TRUE, NA, FALSE))
  expect_equal(labels$unsure, c(FALSE, TRUE, FALSE))
  expect_equal(sieve_labels(sieve_add_labels(new_news_project(), labels))[1:4], labels[1:4])
  expect_equal(sieve_disagreements(project)$doc_id, "1")
  expect_equal(sieve_agreement(project)$n_documents, 1)
  expect_equal(nrow(sieve_disagreements(sieve_settle(project, c("1" = TRUE)))), 0)

  sheet <- sieve_write_sheet(sieve_next_batch(project, 1, "ef"), tempfile(fileext = ".csv"))
  filled <- transform(read.csv(sheet, fileEncoding = "UTF-8-BOM"), label = "yes", note = "")
  write.csv(filled, sheet, row.names = FALSE)
  expect_equal(sieve_undo(sieve_add_labels(project, sheet), "ef"), as.character(filled$doc_id))
})

test_that("any method or outside predictions can be frozen", {
  project <- new_news_project(label = replace(news$label, 301:600, NA))
  bare <- sieve_retrieve(project, "keywords", use_labels = FALSE)
  expect_equal(bare, predict(sieve_keywords(news, c("flood*", "levee"))))
  expect_equal(sieve_search(project)$doc_id, bare$doc_id[bare$relevant])
  by_name <- sieve_retrieve(project, "svm", C = 1)
  expect_equal(sieve_retrieve(project, sieve_svm(news, C = 1)), by_name)
  outside <- sieve_retrieve(project, stats::setNames(rev(news$label), rev(news$doc_id)))
  expect_equal(outside$relevant, news$label)
  expect_equal(sieve_retrievals(project)$name, c("external", "keywords", "svm"))
  phrase <- sieve_retrieve(sieve_revise(project, list("the levee")), "keywords", use_labels = FALSE)
  expect_equal(phrase$relevant, grepl("the levee", news$text, ignore.case = TRUE))
  expect_input_error(sieve_retrieve(project, "svn"), "must be one of learner")
})

test_that("a project is revised, extended, saved and found from another directory", {
  project <- withr::with_dir(withr::local_tempdir(), {
    sieve_project(news[1:599, ], "here", "flood", encoder = "none")
  })
  project <- unserialize(serialize(project, NULL)) |>
    sieve_revise("seawall") |>
    sieve_add_documents(news[600, ])
  expect_equal(sieve_keyword_table(project)$hits, sum(grepl("seawall", news$text)))
  expect_output(print(project), "600 documents")
  expect_s3_class(sieve_suggest_terms(project, n = 2), "data.frame")
})

test_that("a frozen retrieval is applied to a file, in other processes", {
  project <- new_news_project(label = replace(news$label, 301:600, NA))
  retrieved <- sieve_retrieve(sieve_embed(project), use_labels = FALSE)
  files <- tempfile(fileext = c(".csv", ".csv"))
  write.csv(news[1:300, ], files[1], row.names = FALSE)
  write.csv(news[301:600, ], files[2], row.names = FALSE)
  counts <- suppressMessages(sieve_apply(project, files, tempfile(), workers = 2))
  expect_equal(counts$n_relevant, colSums(matrix(retrieved$relevant, 300)))
  expect_length(reticulate::import("multiprocessing")$active_children(), 0)
})

test_that("a project takes its documents straight from files", {
  files <- tempfile(fileext = c(".csv", ".csv"))
  write.csv(news[1:50, c("doc_id", "text")], files[1], row.names = FALSE)
  write.csv(news[51:60, c("doc_id", "text")], files[2], row.names = FALSE)
  project <- new_news_project(files[1], id = "doc_id")
  sieve_add_documents(project, files[2], id = "doc_id")
  expect_equal(sieve_documents(project)$text, news$text[1:60])
})
