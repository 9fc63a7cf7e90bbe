# Every public function and method of Python has a twin here, or a reason below.
renamed <- c(
  Study.save = "write_study", Robustness.plot = "plot.pyembed_robustness",
  Trend.save = "write_trend", Classifier.save = "write_model", LanguageModel.save = "write_model",
  LanguageModel.embedding = "as_embedding", Trend.plot = "plot.pyembed_trend",
  Comparison.plot = "plot.pyembed_comparison", Trend.summary = "summary.pyembed_trend",
  Classifier.predict = "predict.pyembed_classifier", Corpus.tokens = "tokens.pyembed_corpus",
  Corpus.text = "text.pyembed_corpus", Corpus.subset = "subset.pyembed_corpus",
  Corpus.save = "write_corpus", Dimensions.plot = "plot.pyembed_dimensions",
  Trend.explain = "explain.pyembed_trend", Regression.vcov = "vcov.pyembed_regression",
  Regression.predict = "predict.pyembed_regression", Trend.smooth = "smooth.pyembed_trend",
  Trend.decompose = "decompose.pyembed_trend"
)
answers <- c("Answer", "Regression", "Validation")
for (verb in c("plot", "tidy", "explain")) {
  renamed[paste0(answers, ".", verb)] <- paste0(verb, ".pyembed_answer")
}
no_twin <- c(Embedding.to_gensim = "gensim is for Python; R exchanges files with it")
not_in_r <- list(
  path = list(
    why = "a figure is a ggplot, which ggsave() writes",
    of = c(
      "plot_words", "plot_neighbours", "Trend.plot", "Comparison.plot", "Classifier.plot_attention",
      "Robustness.plot", "plot_counts", "plot_senses", "Dimensions.plot", paste0(answers, ".plot")
    )
  ),
  variables = list(why = "they are the dots", of = "Corpus.add_variables"),
  data = list(why = "R's predict() calls them newdata", of = "Regression.predict"),
  texts = list(why = "R's predict() calls them newdata", of = "Classifier.predict")
)
# These names are other packages' too, or share their options, so they take them through `...`.
through_dots <- c("Trend.check", "Trend.compare", "Trend.report", "LanguageModel.perplexity")

python_functions <- function(core) {
  inspect <- reticulate::import("inspect")
  found <- list()
  for (name in reticulate::py_to_r(core$`__all__`)) {
    if (inspect$isfunction(core[[name]])) {
      found[[name]] <- core[[name]]
    }
    for (method in if (inspect$isclass(core[[name]])) names(core[[name]])) {
      if (inspect$isfunction(core[[name]][[method]]) && !startsWith(method, "_")) {
        found[[paste0(name, ".", method)]] <- core[[name]][[method]]
      }
    }
  }
  lapply(found, function(x) reticulate::import_builtins()$dict(inspect$signature(x)$parameters))
}

test_that("each function has its twin, with the same arguments and defaults", {
  functions <- python_functions(core_module("pyembed", convert = FALSE))
  expect_gt(length(functions), 75)
  expect_in(c(names(renamed), names(no_twin), through_dots), names(functions))
  for (name in setdiff(names(functions), names(no_twin))) {
    twin <- if (name %in% names(renamed)) renamed[[name]] else sub(".*\\.", "", name)
    if (!grepl(".pyembed_", twin, fixed = TRUE)) {
      expect_in(twin, getNamespaceExports("pyembed"))
    }
    ours <- formals(get(twin, asNamespace("pyembed")))
    theirs <- functions[[name]]
    excused <- names(Filter(function(each) name %in% each$of, not_in_r))
    wanted <- setdiff(names(theirs), c("self", "training", "options", excused))
    if (name %in% through_dots) {
      expect_in("...", names(ours))
    } else if (grepl(".", name, fixed = TRUE)) {
      expect_identical(setdiff(wanted, names(ours)), character(), label = name)
    } else {
      expect_identical(setdiff(as.character(names(ours)), "..."), wanted, label = name)
    }
    constants <- Filter(function(default) !is.name(default) && !length(all.vars(default)), ours)
    for (argument in intersect(wanted, names(constants))) {
      default <- unlist(as.list(eval(ours[[argument]])))
      expect_equal(default, unlist(theirs[[argument]]$default), label = paste(name, argument))
    }
  }
})

# An argument is used if the body reads it, or hands all the arguments on together.
unused_arguments <- function(twin) {
  reads <- function(code) {
    if (!is.call(code)) {
      return(all.names(code))
    }
    is_assignment <- identical(code[[1]], quote(`<-`)) && is.name(code[[2]])
    unlist(lapply(if (is_assignment) code[-2] else code, reads))
  }
  if (any(c("environment", "formals") %in% all.names(body(twin)))) {
    return(character())
  }
  setdiff(as.character(names(formals(twin))), c(reads(body(twin)), "..."))
}

test_that("a twin passes on every argument that it declares", {
  forgetful <- function(x, n = 10) {
    n <- 3
    call_core("nearest", x = x)
  }
  expect_identical(unused_arguments(forgetful), "n")
  wanted <- setdiff(names(python_functions(core_module("pyembed", FALSE))), names(no_twin))
  twins <- ifelse(wanted %in% names(renamed), renamed[wanted], sub(".*\\.", "", wanted))
  for (twin in twins) {
    expect_identical(unused_arguments(get(twin, asNamespace("pyembed"))), character(), label = twin)
  }
})

test_that("an argument that is handed on with all the others reaches the core", {
  sent <- NULL
  local_mocked_bindings(call_core = function(.function, ...) sent <<- list(...))
  load_census("asian", progress = FALSE, against = "white")
  expect_named(sent, names(formals(load_census)))
  expect_identical(sent[c("progress", "against")], list(progress = FALSE, against = "white"))
})
