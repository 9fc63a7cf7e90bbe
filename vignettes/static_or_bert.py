# %% [markdown]
# # Static vectors or BERT?
#
# A static model, such as skip-gram, gives each word one vector for all its uses. An encoder, such
# as BERT, reads each use in its own sentence. Referees often ask why a paper used one kind of model
# and not the other, so here we put one question to both. A friend, a cousin or a stranger may be of
# either sex. Are they more often women in novels by women?
#
# This takes five to ten minutes on one core. To use BERT, install pyembed's optional component
# `contextual`, as the page "Installing" describes. The model itself is a download of 440 MB.

# %%
import os

import pyembed as pe

QUICK = "PYEMBED_QUICK" in os.environ  # a rough run, in seconds
novels = pe.as_corpus(pe.load_eltec()).subset("id != 'ENG18460_Reynolds'")
people = {"People": ["friend", "cousin", "stranger", "companion", "servant"]}
women, men = ["woman", "girl", "lady"], ["man", "boy", "gentleman"]

# %% [markdown]
# ## What BERT makes of a use
#
# With `model="masked"`, each use of a word is hidden, and BERT says what might stand in the gap.
# The use's score is the log odds of a word for women against a word for men. BERT is slow, so we
# give it a sample of 200 uses of each word. Here are the uses with the lowest and the highest
# score.

# %%
bert = {"model": "masked", "cache": "fits"}
bert["encoder"] = "distilbert/distilbert-base-uncased" if QUICK else "google-bert/bert-base-uncased"
bert["max_uses"] = 10 if QUICK else 200
uses = pe.score_uses(novels, people, women, men, **bert).sort_values("score")
for use in uses.iloc[[0, -1]].itertuples():
    print(f"{use.score:.1f} for {use.word}: {use.passage}")

# %% [markdown]
# BERT has read the names. The lowest score is for a cousin called Robert, and the highest for one
# called Emma. The table `uses` has such a row for every use, with its novel's year, author and
# other variables, so it can go straight into a regression.
#
# ## One question, three models
#
# We now compare women and men authors with BERT, with skip-gram, and with `"counts"`. Like BERT,
# the counts model scores each use. It takes the surrounding words and asks whether, in these
# novels, they occur more often near words for women or for men. All the years form one period.

# %%
design = {"periods": [(1840, 1920)], "by": "author_gender", "cluster": "author", "checks": False}
models = {
    "skip-gram": {"model": "skipgram", "dim": 50, "epochs": 3, "cache": "fits"},
    "counts": {"model": "counts"},
    "BERT": bert,
}
trends = {}
for name, model in models.items():
    trends[name] = pe.bias_over_time(novels, people, women, men, **design, **model)
    gap = trends[name].estimate_contrast(by=("F", "M")).iloc[0]
    print(f"{name}: {gap.estimate:.3f}, error {gap.std_error:.3f}, p = {gap.p_value:.3f}")

# %% [markdown]
# The warning is about one novel whose author is not recorded. Each model has its own scale, so
# the sizes of the estimates cannot be compared. Only BERT finds a difference that can be told
# from zero, and narrowly: these people are more often women in novels by women. Its 0.64 in log
# odds means that the odds are nearly twice as high. BERT needed only a thousand passages for
# that, while the other two models read all 11 million words.
#
# That need not mean that one model is right and two are wrong, because they ask different things.
# BERT asks who is meant in each sentence, and can tell from a name or a pronoun. The other two ask
# whether "friend" keeps the same company as "lady" or as "gentleman".
#
# ## The encoder's own bias
#
# BERT learnt its English from modern books and Wikipedia, and brings their stereotypes along. The
# column `baseline` has its score in neutral sentences, such as "This is the friend."

# %%
print(trends["BERT"].table[["by", "estimate", "low", "high", "baseline"]].round(2))
trends["BERT"].plot("static_or_bert.png", groups=("women", "men"))

# %% [markdown]
# The baseline is close to zero, so with nothing to go on BERT hardly favours either sex. Its scores
# show no clear leaning in women's novels. In men's novels they favour men by about two to one. The
# baseline is the same for both groups of authors, so it cancels in their difference. What no
# baseline can remove is BERT's view of the other words in a sentence, such as that whoever sews is
# a woman.
#
# ## Which to choose
#
# - Choose BERT to ask *who is meant* by a word, when a word has only a few hundred uses, or when
#   you want a score for each use to regress on.
# - Choose a static model to ask what a word *is associated with* in these texts, and when no
#   knowledge from outside the corpus may enter, as with old texts that a modern reader would
#   misread.
# - Where you can, report both. If both give the same result, it is unlikely to be due only to
#   BERT's stereotypes, or only to a small corpus.
