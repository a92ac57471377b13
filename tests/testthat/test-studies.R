compare_news <- function(x = news, methods = c("keywords", "svm-active"), ...) {
  suppressMessages(sieve_compare(
    x, methods, c("flood*", "levee"),
    n_lists = 3, folds = 2, first_labels = 100, max_labels = 200, seed = 7, ...
  ))
}

test_that("R and Python give the same figures, and go on with each other's studies", {
  folder <- withr::local_tempdir()
  withr::local_dir(folder)
  write.csv(news, "news.csv", row.names = FALSE)
  compare_news(methods = "keywords", out = "begun")
  project <- sieve_project(news, "shared", "flood*", encoder = "none", seed = 3)
  sieve_add_labels(project, answered(sieve_next_batch(project, 60)))
  script <- "
import docsieve as ds
news = ds.read_corpus('news.csv', text='text', label='label')
truth = news.labels.set_axis(news.ids)
for out in ('begun', 'alone'):
    ds.compare(news, ['keywords', 'svm-active'], keywords=['flood*', 'levee'], n_lists=3, folds=2,
               first_labels=100, max_labels=200, seed=7, out=out)
own = ds.Project.create('own', news, 'flood*', encoder='none', seed=3)
own.add_labels(truth[own.next_batch(60)['doc_id']])
for project in (own, ds.Project.open('shared')):
    project.add_labels(truth[project.draw_audit(80, seed=5)['doc_id']])
own.estimate().to_csv('estimates.csv', index=False)
"
  python <- processx::run(
    reticulate::py_exe(), c("-c", script),
    env = c("current", PYTHONPATH = carried("python"))
  )
  expect_match(python$stderr, "1 of 3 units are already stored")
  here <- as.data.frame(compare_news())
  expect_identical(as.data.frame(sieve_open("alone")), here)
  expect_identical(as.data.frame(sieve_open("begun")), here)
  expect_equal(
    as.data.frame(sieve_estimate(project)), read.csv("estimates.csv"),
    tolerance = 1e-12, ignore_attr = c("notes", "caveats", "subject")
  )
  expect_identical(
    sieve_next_batch(sieve_open("own")), sieve_next_batch(project),
    ignore_attr = "sheet" # which names its project's folder
  )
})

test_that("a comparison leaves out NA labels, and prints, plots and predicts", {
  results <- compare_news(transform(news, label = replace(label, 1:50, NA)))
  expect_equal(sieve_details(results, "documents")$doc_id, news$doc_id[-(1:50)])
  found <- predict(results, "keywords", "your keywords")
  expect_input_error(predict(results, "keywords", newdata = "a flood"), "keeps no models")
  own <- subset(summary(results), variant == "your keywords")
  expect_equal(own$recall, mean(found$relevant[news$label[-(1:50)]]))
  expect_output(print(results), "550 documents.*svm-active")
  expect_draws(ggplot2::autoplot(results))
  expect_draws(ggplot2::autoplot(results, "learning", "recall"))
  expect_error(
    compare_news(out = results$folder), "overwrite = TRUE",
    class = "docsieve_study_error"
  )
})

test_that("a column keeps its documents in one fold", {
  threads <- transform(news, thread = seq_along(text) %/% 10)
  folds <- sieve_details(compare_news(threads, "svm-passive", group = "thread"), "folds")
  thread <- threads$thread[match(folds$doc_id, threads$doc_id)]
  expect_true(all(tapply(folds$fold, thread, var) == 0, na.rm = TRUE))
})

test_that("a transfer study takes corpora or a column", {
  run <- function(...) {
    suppressMessages(sieve_transfer(..., models = c("nb", "svm"), seeds = 1, trials = 1))
  }
  parts <- split(news, news$outlet)
  study <- run(parts$city, list(same = parts$valley, coast = quanteda::corpus(parts$coast)))
  guesses <- subset(predict(study), model == "nb" & context == "coast")
  expect_setequal(guesses$doc_id, parts$coast$doc_id)
  expect_equal(
    summary(study, "positive_f1")$other[1],
    with(guesses, 2 * sum(label & predicted) / (sum(label) + sum(predicted)))
  )
  expect_setequal(sieve_errors(study, "nb")$doc_id, with(guesses, doc_id[label != predicted]))
  expect_equal(unique(sieve_significance(study)$first), "nb")
  expect_equal(as.data.frame(sieve_open(study$folder)), as.data.frame(study))
  expect_output(print(study), "coast")
  expect_draws(ggplot2::autoplot(study))
  by_outlet <- run(transform(news, outlet = factor(outlet)), by = "outlet", test_on = "coast")
  expect_equal(summary(by_outlet)$context, c("coast", "coast"))
})

test_that("the shipped results open, with the published figures beside them", {
  reuters <- sieve_shipped("reuters")
  expect_output(print(reuters), "10,377 documents")
  expect_draws(ggplot2::autoplot(reuters))
  expect_error(predict(reuters, "hybrid"), "sieve_compare", class = "docsieve_study_error")
  row <- subset(sieve_beside_published(), corpus == "reuters" & method == "svm-active")
  expect_equal(row$published, 0.849)
  expect_equal(row$f1, subset(summary(reuters), method == "svm-active")$f1)
  expect_true(all(sieve_significance(sieve_shipped("mr-cr"))$p_value <= 1))
})
