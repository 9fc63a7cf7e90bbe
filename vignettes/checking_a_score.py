# %% [markdown]
# # Checking a score against coders
#
# Did Labour's economic policy move to the right between its manifestos of 1987 and 1992 and those
# of 1997 to 2010? We measure that with a cheap score, check the score against people's judgement of
# a sample of sentences, and correct the trend by their labels. It takes under a minute.
#
# ## The sentences
#
# Benoit, Conway, Lauderdale, Laver and Mikhaylov (2016) had crowd workers rate the sentences of
# three British parties' manifestos. Each economic sentence has their mean rating, from -2 (left) to
# 2 (right). The data are `data_corpus_manifestosentsUK` in the R package quanteda.classifiers, at
# <https://github.com/quanteda/quanteda.classifiers>. In R,
# `quanteda::convert(data_corpus_manifestosentsUK, "data.frame")` makes a table of them, which
# `write.csv` saves as `manifestos.csv`.
#
# We keep each sentence once, and put the ratings aside, as if nobody had read the sentences yet.

# %%
import pandas as pd

import pyembed as pe

manifestos = pd.read_csv("manifestos.csv").drop_duplicates("text")
rated = manifestos.query("crowd_econsocial_label == 'Economic' and crowd_econsocial_mean.notna()")
sentences = rated[["text", "party", "year"]]

# %% [markdown]
# ## A cheap score
#
# A sentence scores 1 if it has a word that sounds right-wing, -1 if it has one that sounds
# left-wing, and 0 if it has both or neither. The two lists are model-labelled: a language model
# chose them for this example. `as_trend` makes a trend of any such score, so a classifier's or a
# language model's would do as well. The steps that follow are also the same for a trend from
# `bias_over_time`.

# %%
right = sentences.text.str.contains("tax|enterprise|market|business|private|competit", case=False)
left = sentences.text.str.contains("public|poverty|fair|invest|services|workers|equal", case=False)
periods = [(1987, 1992), (1997, 2010)]
trend = pe.as_trend(sentences, 1 * right - 1 * left, periods, by="party")
print(trend)

# %% [markdown]
# By this score, Labour clearly moved to the right. But the interval covers only the chance in which
# sentences were written. It does not say whether the score measures left and right at all.
#
# ## A sample for coders
#
# `sample_passages` draws sentences at random, the same number for each party and period, and writes
# them on a sheet. The sheet is shuffled and shows no party, date or score, so that the coders
# cannot be swayed by those. A name that ends in .xlsx gives an Excel workbook.

# %%
print(trend.sample_passages(600, "to_label.csv").round(2))

# %% [markdown]
# The column `margin` says beforehand how precise the result will be. It is half the width of a
# period's interval, in standard deviations of the labels, and `margin_if_good` is what a good score
# would bring that down to. If that is too wide for your question, draw more before anyone starts.
#
# Your coders would now fill in the sheet's column `label`. Here the crowd's ratings stand in for
# them. These lines look up each passage by its letters, and you will not need them.

# %%
sheet = pd.read_csv("to_label.csv")
ratings = rated.crowd_econsocial_mean.groupby(rated.text.replace("[^a-z]", "", regex=True)).mean()
sheet["label"] = sheet.passage.replace("[^a-z]", "", regex=True).map(ratings)

# %% [markdown]
# ## Agreement
#
# `validate` takes the filled sheet, or the names of the files that your coders sent back. With
# several coders it also gives their agreement with each other, as Krippendorff's alpha.

# %%
validation = trend.validate(sheet, scale=(-2, 2), labelled_by="people")
print(validation)
validation.plot("validation.png")

# %% [markdown]
# The score does correlate with the labels, but only weakly. The passages on which they disagree
# most show why. A promise to shrink the public sector has the word "public" in it, and so is scored
# as left-wing.
#
# The second table asks whether sentences with the same label get different scores in different
# periods or parties, which would make a false trend. It finds no clear sign of that. With so weak a
# score, that is little comfort.
#
# ## The corrected trend
#
# The corrected trend estimates what the mean label would be if the coders had read every sentence.
# It is on the labels' scale, and its intervals hold however bad the score is, because they include
# the chance in which sentences were drawn.

# %%
print(validation.corrected)

# %% [markdown]
# The Conservatives are on the right and Labour on the left. The cheap score had put the Liberal
# Democrats in the middle, and the labels put them clearly left of it. Labour's estimated move is
# still to the right, but its interval now includes zero. A weak score adds almost nothing to the
# labels, and a hundred labels for each party and period are too few to show a move of this size.
#
# Since the crowd did rate every sentence, we can for once look up the answer.

# %%
truth = pe.as_trend(sentences, rated.crowd_econsocial_mean, periods, by="party")
print(truth.change.round(3).to_string())

# %% [markdown]
# Labour did move to the right, and each party's change lies inside its corrected interval. The
# cheap score pointed the right way for Labour, and the wrong way for both other parties, although
# neither of their changes is significant. To show Labour's move from a sample, we would need a
# better score or more labels. A second call of `sample_passages`, with the first sheet as `after`,
# adds to the sample.
#
# The corrected trend is a trend like any other, with slopes, contrasts, tables and a methods
# paragraph that states the validation.
#
# ## Named dimensions
#
# Many studies score words on a general dimension, such as good against bad (valence) or dangerous
# against safe (threat). pyembed has model-labelled word lists for six of those, and one call scores
# several.

# %%
vectors = pe.train_word2vec(manifestos.text)
scores = pe.score_dimensions(vectors, ["tax", "market", "unions"], ["valence", "threat"])
print(scores.table.round(2))

# %% [markdown]
# In these manifestos, "market" is a more positive word than "tax". Such scores have no intervals,
# and they need checking as much as ours did. The manual's page "Dimensions of meaning" shows how to
# compare them with people's ratings of words, and "Does the score mean what it says?" has more on
# coders and their sheets.
