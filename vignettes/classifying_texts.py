# %% [markdown]
# # Classifying texts with GloVe and an LSTM
#
# Can a neural network tell a Democrat's paragraph from a Republican's? We train GloVe vectors on
# the State of the Union addresses and give them to an LSTM, a neural network that reads words in
# order. The functions follow those of the library keras. You need pyembed's optional component
# `neural`, but not TensorFlow. It takes about a minute.

# %%
import os

import numpy as np

import pyembed as pe
from pyembed.neural import Sequential, callbacks, layers, optimizers, preprocessing, set_random_seed

QUICK = "PYEMBED_QUICK" in os.environ  # a rough run, in seconds

# %% [markdown]
# ## Paragraphs and labels
#
# Paragraphs of one address resemble each other, so a random split would flatter the model. We hold
# out whole years: one in five to decide when to stop, and one in five for the test. A few addresses
# were long written reports, so we keep at most 80 paragraphs a year.

# %%
addresses = pe.load_sotu()
first_year = 2012 if QUICK else 1946
recent = addresses[addresses.year >= first_year]
table = recent.assign(text=recent.text.str.split("\n\n")).explode("text")
table = table[table.text.str.len() >= 200].groupby("year").head(80)
democrats = ["Truman", "Kennedy", "Johnson", "Carter", "Clinton", "Obama", "Biden"]
table["democrat"] = table.president.isin(democrats).astype(int)
training = table[table.year % 5 > 1]
validation, test = table[table.year % 5 == 1], table[table.year % 5 == 0]
print(len(training), len(validation), len(test))

# %% [markdown]
# ## Words as vectors
#
# GloVe does not need the speaker's party, so we also train it on the older addresses. We still
# leave out the validation and test years. For the network, each common word is then replaced by a
# number, and short paragraphs are filled with zeros so that all have the same length.

# %%
seen = addresses[addresses.year % 5 > 1].query("year >= 2012" if QUICK else "year >= 1790")
glove = pe.train_glove(seen, dim=50, epochs=2 if QUICK else 20)
n_ids = 1000 if QUICK else 5000
tokenizer = preprocessing.Tokenizer(num_words=n_ids)
tokenizer.fit_on_texts(training.text)
words = ["", *tokenizer.word_index][:n_ids]
rows = np.array([glove[word] if word in glove else np.zeros(50) for word in words])


def as_rows(part):
    return preprocessing.pad_sequences(tokenizer.texts_to_sequences(part.text), maxlen=80)


# %% [markdown]
# ## The network
#
# A network is a series of steps, called layers. The first starts with the GloVe vectors and adjusts
# them as it learns. Training stops when accuracy no longer improves in the validation years, which
# we held out for this purpose.

# %%
set_random_seed(1)
model = Sequential(
    [
        layers.Embedding(n_ids, 50, weights=[rows]),
        layers.SpatialDropout1D(0.3),
        layers.LSTM(32, return_sequences=True),
        layers.GlobalMaxPooling1D(),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(optimizers.Adam(0.003), "binary_crossentropy", metrics=["accuracy"])
history = model.fit(
    as_rows(training),
    training.democrat,
    epochs=2 if QUICK else 20,
    validation_data=(as_rows(validation), validation.democrat),
    callbacks=[callbacks.EarlyStopping("val_accuracy", patience=3, restore_best_weights=True)],
    verbose=0,
)
history.plot("classifying_texts.png")

# %% [markdown]
# ## The test
#
# An accuracy means little without a baseline. The least a model must beat is always guessing the
# commoner party.

# %%
loss, accuracy = model.evaluate(as_rows(test), test.democrat, verbose=0)
print(round(accuracy, 2), round(max(test.democrat.mean(), 1 - test.democrat.mean()), 2))
is_right = (model.predict(as_rows(test), verbose=0)[:, 0] > 0.5) == test.democrat
print(is_right.groupby(test.president).mean().round(2))

# %% [markdown]
# ## What to make of it
#
# The figure shows the network learning its training paragraphs by heart, while its accuracy in the
# validation years rises little. In the test years it classifies 65% of the paragraphs correctly,
# against 50% for always guessing the commoner party. That is a real signal, but a weak one, and it
# rests on a few addresses by a dozen people. The same presidents are in the training years, so it
# may know their habits of speech and the topics of their day, and nothing of party. Holding out
# whole presidents would be the harder test. `train_classifier` does all these steps in one call,
# and `compare_embeddings` tests whether GloVe helped.
