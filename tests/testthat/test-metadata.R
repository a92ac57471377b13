test_that("metadata is set by id, in R's own types", {
  texts <- c(a = "Oil rose.", b = "Wheat fell.", c = "It rained.")
  project <- sieve_project(texts, withr::local_tempdir(), "oil", encoder = "none")
  days <- as.Date("2020-01-01") + 0:2
  suppressMessages({
    sieve_set_metadata(project, data.frame(doc_id = c("c", "b", "a"), day = rev(days), n = 3:1))
    sieve_set_metadata(project, data.frame(id = "b", day = days[3], n = NA), id = "id")
  })
  expect_equal(sieve_documents(project)$day, days[c(1, 3, 3)])
  expect_equal(sieve_documents(project)$n, c(1, NA, 3))
  expect_input_error(sieve_set_metadata(project, data.frame(doc_id = "d", n = 1)), "lacks: d")
})
