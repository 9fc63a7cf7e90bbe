# Finding, checking and making the Python that the core runs in.

# Under pkgload the core lies in the checkout itself.
core_folder <- function() {
  top <- getNamespaceInfo("pyembed", "path")
  if (dir.exists(file.path(top, "python"))) file.path(top, "python") else top
}

requirements <- function() {
  utils::read.csv(file.path(core_folder(), "pyembed", "requirements.csv"), colClasses = "character")
}

wanted_packages <- function(extras = character(), platform = R.version$platform) {
  wanted <- requirements()[requirements()$extra %in% c("", extras), ]
  is_capped <- nzchar(wanted$below_on_intel_mac) & startsWith(platform, "x86_64-apple")
  cap <- ifelse(is_capped, paste0(",<", wanted$below_on_intel_mac), "")
  unique(paste0(wanted$package, ">=", wanted$least, cap))
}

own_environment <- function() {
  file.path(tools::R_user_dir("pyembed"), "python")
}

python_in <- function(folder) {
  places <- file.path(folder, c("bin/python", "Scripts/python.exe", "python.exe"))
  Find(file.exists, places)
}

own_python <- function() {
  if (file.exists(file.path(own_environment(), "ready"))) python_in(own_environment())
}

# reticulate overlooks the conda environment that R itself runs in.
preferred_python <- function() {
  around_r <- file.path(R.home(), "..", "..")
  own_python() %||% if (dir.exists(file.path(around_r, "conda-meta"))) python_in(around_r)
}

# reticulate ranks a mere preference below any environment that is active or lies in the working
# folder. Insisting any earlier than this would take the choice from the user.
insist_on_own_python <- function() {
  if (!is_python_decided() && !is.null(own_python())) {
    chosen_by <- reticulate::py_discover_config()$forced
    if (!isTRUE(grepl("^RETICULATE_PYTHON|^use_python\\(\\)", chosen_by))) {
      reticulate::use_python(own_python(), required = TRUE)
    }
  }
}

is_python_decided <- function() {
  reticulate::py_available() || nzchar(Sys.getenv("RETICULATE_PYTHON"))
}

.onLoad <- function(libname, pkgname) {
  # marginaleffects refuses any class that it has not been told of.
  known <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(known, "pyembed_regression"))
  if (!is_python_decided()) {
    reticulate::py_require(wanted_packages(), python_version = ">=3.11")
    if (!is.null(preferred_python())) {
      reticulate::use_python(preferred_python(), required = FALSE)
    }
  }
}

import_core <- function(module) {
  reticulate::import_from_path(module, core_folder())
}

has_module <- function(module) {
  insist_on_own_python()
  !is.null(reticulate::import("importlib.util")$find_spec(module))
}

own_python_advice <- function() {
  if (nzchar(state$named_python)) {
    "remove RETICULATE_PYTHON from your environment variables, restart R and run install_pyembed()."
  } else {
    "run install_pyembed(), which makes a Python for pyembed, and restart R."
  }
}

# Starts Python. Returns NULL, or what keeps the core from running on it.
python_problem <- function() {
  state$named_python <- state$named_python %||% Sys.getenv("RETICULATE_PYTHON")
  insist_on_own_python()
  python <- tryCatch(reticulate::py_config(), error = conditionMessage)
  if (is.character(python)) {
    paste0("R cannot start Python (", trimws(python), "). To mend that, ", own_python_advice())
  } else if (python$version < "3.11") {
    paste0(
      "pyembed needs Python 3.11 or later, but R is using ", python$python, " (",
      format(python$version), "). To mend that, ", own_python_advice()
    )
  }
}

require_core <- function() {
  problem <- python_problem()
  if (!is.null(problem)) {
    abort(problem)
  }
  plain <- requirements()[requirements()$extra == "", ]
  lacking <- plain[!vapply(plain$module, has_module, NA), ]
  missing <- lacking$package[lacking$purpose == "everything"]
  if (length(missing)) {
    abort(
      "R is using the Python at ", reticulate::py_exe(), ", which lacks ", toString(missing),
      ". To mend that, ", own_python_advice(), " Or run this in a terminal, and restart R:\n  ",
      import_core("pyembed._extras")$install_command(as.list(lacking$package))
    )
  }
}

#' Check the installation
#'
#' Names the Python in use, what it lacks, and the command that fixes that.
#'
#' @return Whether all that pyembed needs is there, invisibly.
#' @seealso [install_pyembed()]
#' @examples
#' doctor()
#' @export
doctor <- function() {
  writeLines(R.version.string)
  problem <- python_problem()
  found <- list(problem, FALSE)
  if (is.null(problem)) {
    found <- import_core("pyembed._doctor")$diagnosis()
  }
  writeLines(found[[1]])
  if (is.null(problem) && !found[[2]]) {
    writeLines(c("", paste("Restart R after that. Or, with no terminal,", own_python_advice())))
  }
  invisible(found[[2]])
}

#' Set up Python for pyembed
#'
#' Makes a Python environment that only pyembed uses, with all that it needs, in
#' `tools::R_user_dir("pyembed")`. It takes a few minutes and about 1 GB, once. You need not know
#' Python or have it: if the computer has no version 3.11 or later that R can load, one is
#' fetched with conda.
#'
#' @param extras Any of `"formats"`, for PDF, Stata, SPSS and RDS files; `"languages"`, for lemmas,
#'   stems, stop words and word breaks; `"cluster"`, for Dask; `"neural"`; and `"contextual"`,
#'   for BERT and its relatives. On Linux, the torch of the last two takes several gigabytes.
#'   Call the function again to add one later.
#' @return The path of the new Python, invisibly.
#' @seealso [doctor()]
#' @examples
#' if (interactive()) install_pyembed()
#' @export
install_pyembed <- function(extras = character()) {
  known <- setdiff(requirements()$extra, c("", "r"))
  if (!all(extras %in% known)) {
    abort("`extras` can hold ", toString(known), ", not ", toString(dQuote(extras, FALSE)), ".")
  }
  folder <- own_environment()
  if (is.null(own_python())) {
    new_environment(folder)
  }
  python <- python_in(folder)
  message("Installing Python packages. This takes a few minutes.")
  options <- c("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
  if (system2(python, c(options, shQuote(wanted_packages(extras)))) != 0) {
    abort("The packages could not be installed: see above. Check your connection and try again.")
  }
  if (!loads_in_r(python, "pyembed._bridge")) {
    unlink(file.path(folder, "ready"))
    abort("The packages are installed, but R cannot load them: see above. Try again.")
  }
  file.create(file.path(folder, "ready"))
  if (reticulate::py_available()) {
    message("pyembed is set up. Restart R to use it.")
  } else if (is_python_decided()) {
    message("pyembed is set up, but RETICULATE_PYTHON names another Python. Unset it to use this.")
  } else {
    reticulate::use_python(python, required = TRUE)
    message("pyembed is set up, and ready to use.")
  }
  invisible(python)
}

# In another process, since R can start only one Python. It needs one with a shared library.
loads_in_r <- function(python, module = "sys", output = "") {
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  code <- bquote({
    .libPaths(.(.libPaths()))
    Sys.setenv(RETICULATE_PYTHON = .(python))
    Sys.unsetenv("PYTHON_SESSION_INITIALIZED")
    invisible(reticulate::import_from_path(.(module), .(core_folder())))
  })
  writeLines(deparse(code), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), output, output) == 0
}

new_environment <- function(folder, starter = reticulate::virtualenv_starter(">=3.11")) {
  message("Making a Python environment in ", folder)
  dir.create(dirname(folder), showWarnings = FALSE, recursive = TRUE)
  unlink(folder, recursive = TRUE) # what an earlier attempt left
  # Debian's Python comes without the part that makes environments.
  is_made <- !is.null(starter) && system2(starter, c("-m", "venv", shQuote(folder))) == 0
  if (!is_made || !loads_in_r(python_in(folder), output = FALSE)) {
    unlink(folder, recursive = TRUE)
    if (inherits(try(reticulate::conda_binary(), silent = TRUE), "try-error")) {
      reticulate::install_miniconda()
    }
    reticulate::conda_create(folder, "pip", python_version = "3.12", channel = "conda-forge")
  }
}
