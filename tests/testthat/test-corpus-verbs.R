speeches <- data.frame(
  date = as.Date(c("1950-01-15", "1950-05-20", "1990-05-01")),
  party = factor(c("Red", "Blue", "Red")),
  text = c("He spoke. The Nurse, she said, was ill!", "Nurses want wages.", "Social work pays.")
)

both_kinds <- function(frame = parent.frame()) {
  write_corpus(held <- as_corpus(speeches), folder <- withr::local_tempdir(.local_envir = frame))
  list(held, read_corpus(folder))
}

texts_of <- function(corpus) {
  vapply(seq_len(ndoc(corpus)), function(i) text(corpus, i), "")
}

test_that("every way of choosing documents gives the same corpus", {
  skip_if_not_installed("dplyr")
  for (corpus in both_kinds()) {
    wanted <- "Red"
    ways <- list(
      subset(corpus, party == wanted), subset(corpus, "party == 'Red'"), corpus[c(1, 3)],
      corpus[-2], corpus[c(TRUE, FALSE, TRUE)], dplyr::filter(corpus, party == wanted, year > 1900)
    )
    for (part in ways) {
      expect_identical(texts_of(part), speeches$text[-2])
      expect_identical(documents_of(part), documents_of(corpus)[-2])
      expect_identical(part$metadata$party, corpus$metadata$party[-2])
      expect_identical(sum(count_words(part)$count), 11L)
    }
    expect_error(subset(corpus, party == "red"), "leaves no document", class = "pyembed_error")
    expect_error(corpus[4], "or their numbers")
    expect_warning(corpus[c(TRUE, NA, FALSE)], "missing for 1 document")
    expect_named(corpus[c("years", "offsets")], c("years", "offsets"))
  }
})

test_that("variables are added, joined and read as in dplyr and quanteda", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("quanteda")
  corpus <- dplyr::mutate(as_corpus(speeches), late = year > 1960)
  expect_identical(corpus, add_variables(as_corpus(speeches), late = year > 1960))
  seats <- data.frame(party = c("Red", "Blue", "Red"), late = c(FALSE, FALSE, TRUE), seats = 3:5)
  joined <- join_variables(corpus, seats, c("party", "late"))
  expect_equal(docvars(joined), cbind(docvars(corpus), seats = 3:5))
  quanteda::docvars(joined, "house") <- "A"
  docvars(joined, "n") <- 1:3
  expect_identical(quanteda::docvars(joined, c("house", "n")), data.frame(house = "A", n = 1:3))
  expect_identical(c(quanteda::ndoc(joined), ndoc(quanteda::corpus("a"))), c(3L, 1L))
})

test_that("passages, parts and phrases keep to the original text", {
  for (corpus in both_kinds()) {
    found <- passages(corpus, "nurs*", where = party == "Red")
    expect_identical(found$passage, "The Nurse, she said, was ill!")
    parts <- split_documents(join_phrases(corpus, "social work"), 4)[-1]
    expect_identical(docvars(parts, "parent"), 1:3)
    expect_identical(passages(parts, c("social work", "ill"))$written, c("ill", "Social work"))
    expect_identical(text(split_documents(corpus, 4)[2], 1), "she said, was ill!")
    expect_identical(count_by_period(corpus, "nurs*", "quarter")$count, c(1L, 1L, 0L))
    expect_warning(twice <- combine_corpora(list(a = corpus, b = corpus[1])), "1 exact duplicate")
    expect_identical(find_duplicates(twice)$copy_of, 1L)
    expect_identical(texts_of(drop_duplicates(twice)), speeches$text)
  }
})

test_that("from files by country and year to a figure", {
  withr::local_dir(withr::local_tempdir())
  dir.create("speeches")
  texts <- c(FRA_25_1970 = "Women work", FRA_45_1990 = "Men and women", KEN_45_1990 = "Men")
  Map(writeLines, texts, sprintf("speeches/%s.txt", names(texts)))
  posts <- list(Country = c("KEN", "FRA", "FRA"), Year = c(1990, 1990, 1970), Post = c(1, 1, 2))
  reticulate::import("pandas", convert = FALSE)$DataFrame(posts)$to_excel("speakers.xlsx")
  regions <- data.frame(country = c("FRA", "KEN"), region = c("Europe", "Africa"))

  names <- "{country}_{session}_{year}.txt"
  corpus <- read_corpus("speeches", pattern = names, metadata = "speakers.xlsx", progress = FALSE)
  heads <- subset(join_variables(corpus, regions, "country"), Post == 1)
  counts <- count_by_period(heads, "wom?n", by = "region")

  expect_identical(counts$count, 0:1)
  expect_equal(ggplot2::layer_data(plot_counts(counts))$y, c(0, 1e6 / 3))
})

test_that("labelled years and Stata's months are read as what they stand for", {
  texts <- data.frame(text = c("She is a nurse.", "He is a pilot."))
  labelled <- c("haven_labelled", "vctrs_vctr", "double")
  texts$year <- structure(c(1, 2), labels = c(`1950` = 1, `1990` = 2), class = labelled)
  expect_identical(as_corpus(texts)$years, c(1950, 1990))
  expect_identical(as_corpus(texts$text, time = texts$year)$years, c(1950, 1990))
  texts$year <- NULL
  texts$date <- structure(c(420, 605), format.stata = "%tm")
  expect_identical(count_by_period(texts, "is", "month")$period, c("1995M01", "2010M06"))
})

test_that("R's own files are read", {
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(speeches, path)
  expect_identical(read_corpus(path)$metadata, transform(speeches[-3], party = paste(party)))
  utils::write.table(speeches, path <- withr::local_tempfile(fileext = ".txt"))
  expect_identical(texts_of(read_corpus(path)), speeches$text)
})

test_that("quanteda's pads keep their place, and its dictionaries are word lists", {
  skip_if_not_installed("quanteda")
  whole <- quanteda::tokens(c("she is the nurse", "he paid wages"))
  padded <- quanteda::tokens_remove(whole, c("is", "the"), padding = TRUE)
  theirs <- as.matrix(quanteda::fcm(padded, context = "window", window = 1, tri = FALSE))
  ours <- as.matrix(count_cooccurrence(padded, window = 1, min_count = 1))
  expect_equal(unname(ours), unname(theirs[rownames(ours), rownames(ours)]))
  embedding <- read_embedding(case("archives/dictionary_key.txt"))
  lists <- quanteda::dictionary(list(female = c("she", "her"), male = c("he", "hi*")))
  scores <- measure_bias(embedding, "nurse", lists["female"], lists["male"])
  expect_equal(scores$score, sqrt(2), tolerance = 1e-6)
  expect_identical(attr(scores, "matches")$word, "him")
  writeLines(quanteda::as.yaml(lists), path <- withr::local_tempfile(fileext = ".yml"))
  expect_identical(read_dictionary(path), list(female = c("she", "her"), male = c("he", "hi*")))
})

test_that("a tokeniser and a reader may be R functions", {
  corpus <- as_corpus("A well-known nurse", tokeniser = function(text) strsplit(text, " "))
  expect_identical(tokens(corpus, 1), c("a", "well-known", "nurse"))
  expect_identical(passages(corpus, "well-known")$written, "well-known")
  path <- withr::local_tempfile(lines = c("1950:She flies", "1990:He cooks"))
  diary <- function(path) utils::read.table(path, sep = ":", col.names = c("year", "text"))
  expect_identical(read_corpus(path, format = diary)$years, c(1950, 1990))
})

test_that("a study takes patterns, and quotes sentences", {
  texts <- planted_texts()
  trend <- bias_over_time(texts, c("f?", "nurse|pilot"), "she", "he", 50, dim = 4, replicates = 0)
  expect_identical(trend$matches$word, c(paste0("f", 1:8), "nurse", "pilot"))
  expect_true(all(mapply(grepl, trend$passages$passage, texts$text[trend$passages$document])))
  expect_gt(min(nchar(trend$passages$passage)), 100)
})

test_that("a saved subset lists no word of the other documents", {
  held <- as_corpus(data.frame(year = c(1900, 1950), text = c("zanzibar she", "she flies")))
  folder <- withr::local_tempdir()
  write_corpus(held, folder)
  for (corpus in list(held, read_corpus(folder))) {
    saved <- serialize(subset(corpus, year > 1900), NULL)
    expect_length(grepRaw("zanzibar", saved), 0)
    expect_identical(tokens(unserialize(saved), 1), c("she", "flies"))
    expect_output(print(unserialize(saved)), "1 document, 2 tokens")
  }
})
