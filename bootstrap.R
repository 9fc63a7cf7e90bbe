# Where git cannot make symbolic links, as on Windows, each one is a small file
# that holds its target's path. This puts a copy of the target in its place.
links <- c("R", "data", "man", "NAMESPACE", "inst/python/pyembed")
stand_ins <- links[file_test("-f", links) & !nzchar(Sys.readlink(links))]
for (link in stand_ins) {
  folder <- dirname(link)
  target <- file.path(folder, readLines(link, n = 1, warn = FALSE))
  if (file.exists(target) && file.remove(link)) {
    file.copy(target, folder, recursive = TRUE)
  }
}
