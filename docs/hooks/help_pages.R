# Prints the help pages in a folder as HTML, each under a Markdown heading.
files <- list.files(commandArgs(TRUE), "[.]Rd$", full.names = TRUE)
pages <- lapply(files, tools::parse_Rd, encoding = "UTF-8")
topics <- tools::file_path_sans_ext(basename(files))

field <- function(page, tag) {
  parts <- Filter(function(part) attr(part, "Rd_tag") == tag, page)
  vapply(parts, function(part) paste(unlist(part), collapse = ""), "")
}

# Rd2HTML() links a name to its anchor on this page if it seems to lie in an installed package.
aliases <- unlist(lapply(pages, field, "\\alias"))
links <- setNames(sprintf("../../docsieve/html/%s.html", aliases), aliases)
base_links <- tools::findHTMLlinks(level = 1)

for (i in seq_along(pages)) {
  cat(sprintf("\n\n## %s {#%s}\n\n", field(pages[[i]], "\\title"), topics[i]))
  html <- capture.output(
    tools::Rd2HTML(pages[[i]], Links = links, Links2 = base_links, standalone = FALSE)
  )
  cat(sub("(?s)<h2.*?</h2>", "", paste(html, collapse = "\n"), perl = TRUE))
}
