library(text2vec)

data("movie_review")
train <- movie_review[1:800, ]
test <- movie_review[801:1100, ]
it_train <- itoken(train$review, tolower, word_tokenizer, ids = train$id, progressbar = FALSE)
it_test <- itoken(test$review, tolower, word_tokenizer, ids = test$id, progressbar = FALSE)
terms <- create_vocabulary(it_train, ngram = c(1L, 2L), stopwords = c("the", "a", "br"))
vectorizer <- vocab_vectorizer(prune_vocabulary(terms, 10, doc_proportion_max = 0.5))
tfidf <- TfIdf$new()
x_train <- fit_transform(create_dtm(it_train, vectorizer), tfidf)
x_test <- transform(create_dtm(it_test, vectorizer), tfidf)

classifier <- glmnet::glmnet(x_train, train$sentiment, "binomial", alpha = 0, lambda = 0.5)
chances <- predict(classifier, x_test, type = "response")[, 1]
result <- list(same = chances, holds = mean((chances > 0.5) == test$sentiment) > 0.7)
