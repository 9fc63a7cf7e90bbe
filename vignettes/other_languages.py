# %% [markdown]
# # Texts in other languages
#
# Most studies of bias in embeddings are of English, whose nouns have no gender. Does the method
# carry over to a language in which they do? We try it on speeches in the Spanish Congress. It takes
# a few seconds. You need pyembed's optional component `languages`, as the page "Installing"
# describes.
#
# ## The speeches
#
# ParlaMint publishes the debates of some thirty parliaments, with each speaker's gender and party.
# Download the Spanish corpus, ParlaMint-ES (Calzada Pérez and others), unpack it, and give
# `read_corpus` the folder. The results below are for a sample of three sittings, those of 5 April
# 2016, 20 February 2019 and 15 February 2022, so the whole corpus will give other numbers.

# %%
import pyembed as pe

speeches = pe.read_corpus("ParlaMint-ES.TEI", language="es").subset("n_tokens > 0")
print(speeches)
print(*pe.passages(speeches, "trabajadoras", n=1, seed=2).passage)

# %% [markdown]
# The passage says "This afternoon we have the chance to vote for or against our country's
# self-employed workers, men and women". Each speech is one document. Two hold nothing but a
# transcriber's note, and `subset` removes them.
#
# ## Lemmas can erase gender
#
# In a language with many word forms it is usual to count lemmas, which are the forms that a
# dictionary lists. See what that does to "The women workers and the men workers listen to her".

# %%
sentence = ["Las trabajadoras y los trabajadores la escuchan a ella."]
print(*pe.as_corpus(sentence, language="es", forms="lemmas").tokens(0))
kept = ["trabajadoras"]
print(*pe.as_corpus(sentence, language="es", forms="lemmas", keep_words=kept).tokens(0))

# %% [markdown]
# In the first line the women workers have become men, and a study of gender would have nothing
# left to measure. pyembed spares "ella" (she) and the other common words for women and men by
# itself, but it does not know every feminine noun. In the second line, `keep_words` has protected
# the workers.
#
# ## Grammar can pass for bias
#
# Spanish nouns for things are feminine or masculine too, and so take the same articles and endings
# as words for women or for men. We score five feminine nouns (law, reform, policy, situation,
# crisis) and five masculine ones (government, decree, country, agreement, work). The sample is too
# small to train vectors on, so we use `model="counts"`, which scores each use by the words around
# it. The lists are model-labelled, which means that an AI language model chose their words.

# %%
nouns = {
    "Feminine": ["ley", "reforma", "política", "situación", "crisis"],
    "Masculine": ["gobierno", "decreto", "país", "acuerdo", "trabajo"],
}
women = ["ministra", "presidenta", "señora", "diputada", "ella"]
men = ["ministro", "presidente", "señor", "diputado", "él"]
trend = pe.bias_over_time(speeches, nouns, women, men, periods=[(2016, 2022)], model="counts")
gap = trend.estimate_contrast(targets=("Feminine", "Masculine"))
print(gap[["targets", "estimate", "low", "high", "p_value"]].round(3))
trend.plot("other_languages.png", groups=("women", "men"))

# %% [markdown]
# The feminine nouns lean further towards the words for women than the masculine nouns do, although
# a law is no more female than a decree. Their grammatical gender is the likely cause, since they
# share the article "la" with "la ministra".
#
# ## What to make of it
#
# In such a language, the level of a score mixes stereotype with grammar. Give your lists as many
# feminine nouns as masculine ones, or compare the *same* words between periods or parties, so
# that the grammar cancels out. You can also remove the articles with `stop_words`, a list of
# common words to ignore.
