# Is a film review good or bad? GloVe vectors, frozen, under a bidirectional recurrent layer.
library(pyembed)

set_random_seed(1)
data("movie_review")
held_out <- sample(nrow(movie_review), 1000)
training <- movie_review[-held_out, ]
test <- movie_review[held_out, ]

# Word vectors, from the training reviews alone.
words <- itoken(training$review, tolower, word_tokenizer, progressbar = FALSE)
vectorizer <- vocab_vectorizer(prune_vocabulary(create_vocabulary(words), term_count_min = 5))
glove <- GlobalVectors$new(rank = 100, x_max = 10)
vectors <- glove$fit_transform(create_tcm(words, vectorizer, skip_grams_window = 10), n_iter = 25)
vectors <- vectors + t(glove$components)

# Reviews as rows of word numbers. The last 250 words of each are kept.
n_ids <- 10000
tokenizer <- text_tokenizer(num_words = n_ids) %>% fit_text_tokenizer(training$review)
as_rows <- function(reviews) pad_sequences(texts_to_sequences(tokenizer, reviews), maxlen = 250)

# Word k reads row k + 1, because number 0 is padding.
places <- match(c(NA, names(tokenizer$word_index))[seq_len(n_ids)], rownames(vectors))
rows <- vectors[places, ]
rows[is.na(rows)] <- 0

input <- layer_input(shape = list(250))
output <- input %>%
  layer_embedding(input_dim = n_ids, output_dim = 100, name = "glove") %>%
  layer_spatial_dropout_1d(rate = 0.2) %>%
  bidirectional(layer_lstm(units = 64, return_sequences = TRUE)) %>%
  layer_global_max_pooling_1d() %>%
  layer_dense(units = 1, activation = "sigmoid")
model <- keras_model(input, output)
get_layer(model, name = "glove") %>%
  set_weights(list(rows)) %>%
  freeze_weights()
model %>% compile(optimizer_adam(0.003), "binary_crossentropy", metrics = "accuracy")
history <- model %>% fit(
  as_rows(training$review), training$sentiment,
  epochs = 15, validation_split = 0.1, verbose = 2,
  callbacks = list(callback_early_stopping(patience = 3, restore_best_weights = TRUE))
)
ggplot2::ggsave("movie-reviews.png", plot(history), width = 5, height = 4)
network <- evaluate(model, as_rows(test$review), test$sentiment, verbose = 0)[["accuracy"]]

# The baseline to beat: tf-idf and logistic regression.
tfidf <- TfIdf$new()
weighted <- fit_transform(create_dtm(words, vectorizer), tfidf)
regression <- glmnet::cv.glmnet(weighted, training$sentiment, family = "binomial", alpha = 0)
test_words <- itoken(test$review, tolower, word_tokenizer, progressbar = FALSE)
guesses <- predict(regression, transform(create_dtm(test_words, vectorizer), tfidf), "lambda.min")
print(c(network = network, tfidf = mean((guesses > 0) == test$sentiment)))
