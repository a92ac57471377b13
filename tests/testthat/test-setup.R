test_that("loading declares pyproject.toml's dependencies, and does not start Python", {
  printed <- in_new_session(
    writeLines(c(reticulate::py_available(), reticulate::py_require()$packages))
  )
  printed <- strsplit(printed, "\r?\n")[[1]]
  project <- reticulate::import("tomllib")$loads(
    paste(readLines(carried("pyproject.toml")), collapse = "\n")
  )$project
  expect_equal(printed[1], "FALSE")
  expect_contains(printed, c(project$dependencies, project$`optional-dependencies`$r))
  expect_false(any(grepl("docsieve|torch", printed)))
})

test_that("an R before 4.5 asks for an rpy2 that can load it", {
  expect_contains(rpy2_for(R_system_version("4.4.3")), "rpy2-rinterface<3.6.6")
  expect_equal(rpy2_for(R_system_version("4.5.0")), python_project()$`optional-dependencies`$r)
})

test_that("the package runs the Python code that it carries, of its own version", {
  module <- reticulate::import("docsieve")
  expect_equal(normalizePath(module$`__path__`), normalizePath(carried("python/docsieve")))
  expect_equal(module$`__version__`, format(packageVersion("docsieve")))
})

test_that("the doctor finds a whole set-up", {
  findings <- sieve_doctor()
  expect_true(all(findings$ok[findings$part %in% c("Python packages", "rpy2", "R", "quanteda")]))
  expect_equal(findings$found[findings$part == "quanteda"], format(packageVersion("quanteda")))
  expect_output(print(findings), "ok +Python: 3")
})

test_that("a Python without the libraries gets the line that installs them", {
  bare <- withr::local_tempdir()
  processx::run(reticulate::py_exe(), c("-m", "venv", "--without-pip", bare))
  printed <- in_new_session(
    {
      print(sieve_doctor())
      tryCatch(sieve_keywords("a", "a"), docsieve_missing_dependency_error = print)
    },
    c(RETICULATE_PYTHON = reticulate::virtualenv_python(bare), PYTHONPATH = "")
  )
  expect_match(printed, "MISSING  Python packages: .*pip install .*pandas>=.*then restart R")
})

test_that("a Python that does not exist is reported with a remedy", {
  printed <- in_new_session(print(sieve_doctor()), c(RETICULATE_PYTHON = tempfile()))
  expect_match(printed, "MISSING  Python: not usable.*does not exist.*Restart R with")
})

test_that("the app starts as its own process, and stops", {
  folder <- new_news_project()$folder
  expect_message(app <- sieve_explore(folder, browse = FALSE), "The app is at http")
  withr::defer(close(app))
  gc()
  expect_equal(readLines(paste0(app$url, "/_stcore/health"), warn = FALSE), "ok")
  close(app)
  expect_output(print(app), "closed")
  expect_error(sieve_explore(tempfile()), class = "docsieve_study_error")
  expect_input_error(sieve_explore(folder, port = "80"), "`port` must be")
})
