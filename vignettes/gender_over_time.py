# %% [markdown]
# # Gender bias over time
#
# Garg et al. (2018) asked whether occupations lie closer to words for women or for men, decade by
# decade, and set the answer beside the census. We draw their figure 2 for English novels of 1840
# to 1920, with intervals that allow for the choice of novels. It takes under a minute on one
# core.

# %%
import pyembed as pe

# %% [markdown]
# ## The novels and the word lists
#
# All are downloaded once. We leave out one serial of 840,000 words, which would be a fifth of its
# period. Cite ELTeC-eng (edited by Lou Burnard) for the novels, Garg et al. for the lists, and
# IPUMS USA for the census.

# %%
novels = pe.load_eltec()
corpus = pe.as_corpus(novels[novels.id != "ENG18460_Reynolds"])
print(corpus)
occupations = pe.load_words("garg-occupations")
female, male = pe.load_words("garg-female"), pe.load_words("garg-male")

# %% [markdown]
# ## The study
#
# The model is trained on all the novels, and each word's vector is then worked out in each
# period. The interval shows how much the result depends on which authors the collection holds.
# `min_count` drops rare words, and `sample` skips some uses of very common ones. Positive means
# closer to `a`, the women. With `cache`, a second run takes seconds. A warning names the words
# that are too rare: novelists say little of statisticians.

# %%
trend = pe.bias_over_time(
    corpus,
    {"Occupations": occupations},
    a=female,
    b=male,
    periods=[(1840, 1859), (1860, 1879), (1880, 1899), (1900, 1920)],
    dim=50,
    min_count=10,
    sample=1e-4,
    cache="fits",
)
print(trend)

# %% [markdown]
# Occupations lean male in every period, and no interval comes near zero. The last estimate is a
# little higher than the first, but the interval of that change includes zero. These novels cannot
# tell a small move towards women from none.
#
# ## Beside the census

# %%
trend.plot("gender_over_time.png", reference="census-female", groups=("women", "men"))
comparison = trend.compare("census-female")
print(comparison)
comparison.plot("gender_and_census.png")

# %% [markdown]
# The first figure shows the score and women's share in the census on different scales, so compare
# only their directions. In the second, occupations with more women lie closer to the words for
# women. But a few, above all nurse, produce much of that correlation, and in the last period its
# interval includes zero. The novels are British and the census is American, and it gives no women's
# occupations before 1860.
#
# ## The checks
#
# A trend can come from a drift of all words, from a single word, or from chance in training.
# pyembed tests for each of these causes, and also trains the first and the last period by
# themselves, to see whether they tell another story.

# %%
print(trend.check()[["check", "value", "result"]])
nurses = pe.passages(corpus, "nurse", period="1900-1920", n=3, window=6)
print(nurses[["before", "after", "title"]].to_string())

# %% [markdown]
# Five of the checks say "no change", because the change was not significant and so leaves nothing
# to explain. Two advise caution. The rarest word occurs only 10 times in one period, and training
# with other random numbers (another seed) keeps under half of a word's nearest neighbours. So
# trust the list's mean more than any one word.
#
# ## The report
#
# One page holds all of this, with a methods paragraph.

# %%
trend.report("novels.html", reference="census-female", groups=("women", "men"))

# %% [markdown]
# ## On HistWords' vectors
#
# Garg et al. used vectors trained on American English by decade. **This part is not run**: it needs
# a large download. Those vectors were published under the name HistWords, without their texts, so
# the intervals resample the occupations instead. As in Garg et al., they are 68% intervals, and
# they leave out the uncertainty from the choice of texts.
#
# ```python
# decades = pe.load_pretrained("histwords-coha")
# theirs = pe.bias_over_time(decades, occupations, female, male, interval="words", level=0.68)
# theirs.plot("coha.png", reference="census-female")
# ```
