# Starting Python, and calling it. The other end is python/docsieve/rhost/.

the <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  note_untouched_generator()
  needs <- python_project()
  reticulate::py_require(
    c(needs$dependencies, rpy2_for(getRversion())),
    python_version = needs$`requires-python`
  )
}

# From 3.6.6, the part of rpy2 that loads R calls functions that came with R 4.5.
rpy2_for <- function(r_version) {
  c(python_project()$`optional-dependencies`$r, if (r_version < "4.5") "rpy2-rinterface<3.6.6")
}

carried <- function(name) {
  system.file(name, package = "docsieve", mustWork = TRUE)
}

python_project <- function() {
  RcppTOML::parseTOML(carried("pyproject.toml"), escape = FALSE)$project
}

# Whether reticulate made this Python from the declared requirements.
is_managed <- function() {
  isTRUE(reticulate::py_config()$ephemeral)
}

start_python <- function() {
  needs <- python_project()
  if (isTRUE(getOption("docsieve.torch")) && !reticulate::py_available()) {
    reticulate::py_require(needs$`optional-dependencies`$bert)
  }
  remedy <- paste(
    "Restart R with RETICULATE_PYTHON set to a Python", needs$`requires-python`,
    'or, with a connection, to "managed", which lets docsieve fetch its own.'
  )
  config <- tryCatch(reticulate::py_config(), error = function(error) {
    abort("missing_dependency", "Python did not start: ", conditionMessage(error), "\n", remedy)
  })
  if (config$version < sub(">=", "", needs$`requires-python`, fixed = TRUE)) {
    abort("missing_dependency", config$python, " is Python ", format(config$version), ". ", remedy)
  }
  reticulate::import("sys", convert = FALSE)$path$insert(0L, carried("python"))
  the$interrupts <- reticulate::import("docsieve.rhost.interrupts")
  the$session <- reticulate::import("docsieve.rbridge.session", convert = FALSE)
  # R quits without ending Python, whose libraries would then warn of leaked files and locks.
  exit_hooks <- reticulate::import("atexit")$`_run_exitfuncs`
  reg.finalizer(the, function(the) try(exit_hooks(), silent = TRUE), onexit = TRUE)
}

python_module <- function(name) {
  if (is.null(the$session)) {
    start_python()
  }
  the$session$environment$update(as.list(worker_environment()))
  interruptible(reticulate::import(name))
}

# quanteda and stm run in a second R, which must find this one's packages and not its tests.
worker_environment <- function() {
  c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
}

# Call a function of docsieve, named as in "Project.open" or "rhost.objects:fit". Arguments that are
# NULL keep Python's defaults.
python <- function(.name, ...) {
  separator <- if (grepl(":", .name, fixed = TRUE)) "." else ":"
  python_method(NULL, paste0("docsieve", separator, .name), ...)
}

# Call a method of a Python object, or read its attribute.
python_method <- function(.owner, .name, ...) {
  force(.owner)
  given <- Filter(Negate(is.null), list(...))
  labels <- names(given) %||% character(length(given))
  values <- Map(to_python, given, labels)
  tryCatch(
    {
      calls <- python_module("docsieve.rhost.calls")
      the$host <- the$host %||% calls$Host(show_progress, interactive() || isatty(stderr()))
      named <- nzchar(labels)
      unnamed <- unname(values[!named])
      from_python(interruptible(the$host$call(.owner, .name, unnamed, values[named])))
    },
    python.builtin.Exception = abort_from_python,
    docsieve.rhost.calls.Leaving = function(leaving) {
      message(reticulate::py_str(leaving), appendLF = FALSE)
      abort(NULL, "A handler of progress messages stopped the work.")
    }
  )
}

# A jump over Python's frames crashes R later. Python enters R for each message and after each
# import, and an interrupt on the way in or out would make such a jump. So R resumes, and Python
# raises the interrupt at its next message or when the call ends.
interruptible <- function(call) {
  on.exit(the$interrupts$raise_held())
  withCallingHandlers(call, interrupt = function(interrupt) {
    if (the$interrupts$hold()) tryInvokeRestart("resume")
  })
}

# Interrupts wait, or message_without_jump() would cancel them too.
show_progress <- function(text) {
  suspendInterrupts(message_without_jump(text))
}

# A handler such as tryCatch(message = ) would also jump over Python's frames. The return() on exit
# cancels that jump. Python then leaves in order, and the message is sent again.
message_without_jump <- function(text) {
  go_on <- FALSE
  on.exit(return(go_on))
  message(text, appendLF = FALSE)
  go_on <- TRUE
}

# A Python object cannot be saved, so an R object keeps the way to make it again.
handle <- function(make, object = make()) {
  list2env(list(make = make, object = object), parent = emptyenv())
}

live <- function(handle) {
  if (reticulate::py_is_null_xptr(handle$object)) {
    handle$object <- handle$make()
  }
  handle$object
}

`%||%` <- function(x, otherwise) {
  if (is.null(x)) otherwise else x
}
