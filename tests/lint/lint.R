# lint_dir() would read each file behind a link twice.
files <- unique(normalizePath(list.files(pattern = "[.](R|Rmd)$", recursive = TRUE)))
found <- Filter(length, lapply(files[!grepl("/(_problems|output)/", files)], lintr::lint))
invisible(lapply(found, print))
quit(status = length(found) > 0)
