# Attaching pyembed hides no other package's function, except those that it is meant to replace.

replaced_packages <- c("keras", "keras3", "rsparse", "tensorflow", "text2vec", "word2vec")
shared_with_stats <- c("decompose", "smooth")

.onAttach <- function(libname, pkgname) {
  attached <- as.environment("package:pyembed")
  places <- grep("^package:", search(), value = TRUE)
  # What pyembed shares with stats are generics, whose default methods are stats' functions.
  places <- setdiff(places, paste0("package:", c(pkgname, "stats", replaced_packages)))
  shared <- character()
  for (name in intersect(getNamespaceExports(pkgname), unlist(lapply(places, ls)))) {
    place <- Find(function(place) exists(name, place, inherits = FALSE), places)
    if (!identical(attached[[name]], get(name, place))) {
      attached[[name]] <- sharing(attached[[name]], get(name, place), name)
      shared <- c(shared, paste0(sub("package:", "", place), "::", name))
    }
  }
  # stats is always there, and a message about it at every start would only worry people.
  if (all(conflicts(detail = TRUE)[["package:pyembed"]] %in% shared_with_stats)) {
    attached$.conflicts.OK <- TRUE # nolint: object_name_linter.
  }
  if (length(shared)) {
    packageStartupMessage(paste(strwrap(paste0(
      "These keep working: ", toString(sort(shared)), ". A call goes to pyembed's function of the ",
      "name only if it starts with one of pyembed's objects, or with pyembed::."
    )), collapse = "\n"))
  }
  offer_keras_advice()
}

.onDetach <- function(libpath) {
  withdraw_keras_advice()
}

sharing <- function(ours, theirs, name) {
  is_ordinary <- is.function(ours) && is.function(theirs) && identical(make.names(name), name)
  if (!is_ordinary || inherits(ours, "pyembed_unsupported")) {
    return(theirs)
  }
  first <- c(names(formals(ours)), "")[1]
  either <- function(...) {
    labels <- ...names() %||% character(...length())
    at <- c(match(c(first, "", NA), labels), NA)
    # Only that one argument is evaluated, since the others may name columns.
    if (all(is.na(at)) || !is_for_pyembed(...elt(at[!is.na(at)][1]), name)) {
      return(theirs(...))
    }
    ours(...)
  }
  # yardstick's metric_set(), for one, looks at a function's class.
  if (!isS4(theirs)) {
    attributes(either) <- attributes(theirs)[setdiff(names(attributes(theirs)), "srcref")]
  }
  either
}

is_for_pyembed <- function(x, name) {
  is_own <- function(x) any(startsWith(class(x), "pyembed_"))
  is_own(x) ||
    (is.list(x) && !is.object(x) && length(x) > 0 && is_own(x[[1]])) ||
    (name == "normalize" && inherits(x, "sparseMatrix")) # as text2vec's scripts call it
}
