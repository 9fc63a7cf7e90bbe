# %% [markdown]
# # From an archive to a paper
#
# Did the gender of occupations change in English novels between 1840 and 1920, and did it change
# differently for women and men authors? This page goes from the texts to everything that a paper
# on that question needs, in 25 lines of code. It takes about two minutes on one core.
#
# ## The archive
#
# The novels are those of ELTeC-eng, edited by Lou Burnard, and are downloaded once. For an archive
# of your own, put `read_corpus("novels.csv")` in place of `as_corpus` and the download. It reads
# most kinds of table, such as CSV, Excel and Parquet, if they have one text in each row and a
# column called year. We leave out one serial, which alone has 840,000 words.

# %%
import pyembed as pe

novels = pe.as_corpus(pe.load_eltec()).subset("id != 'ENG18460_Reynolds'")
print(novels)

# %% [markdown]
# ## The word lists
#
# We take the word lists, also called dictionaries, from Garg et al. (2018), so that nobody can
# suspect us of choosing words to suit the result. There is one of occupations, one of words for
# women and one of words for men. Before any long work, count a few of the words. The pattern
# `nurse|nurses` pools the two forms.

# %%
jobs = {"Occupations": pe.load_words("garg-occupations")}
women, men = pe.load_words("garg-female"), pe.load_words("garg-male")
periods = [(1840, 1869), (1870, 1894), (1895, 1920)]
print(pe.count_by_period(novels, ["nurse|nurses"], periods, by="author_gender").round().to_string())

# %% [markdown]
# In each period, women and men authors each contribute over a million tokens (running words). That
# is enough for common words.
#
# ## The study
#
# `train_study` trains word vectors on all the novels together. From those, pyembed works out each
# word's vector for each period and each gender of author. Some authors wrote three of the novels.
# pyembed notices that, and keeps each author's books together, as clustered standard errors do in
# a regression. The folder named in `cache` keeps the finished models, so that a second run takes
# seconds.
#
# `bias_over_time` then scores the occupations. A score is positive if a word lies closer to the
# words for women, and negative if it lies closer to those for men.

# %%
design = {"by": "author_gender", "dim": 50, "cache": "fits"}
study = pe.train_study(novels, periods, **design)
trend = pe.bias_over_time(study, jobs, a=women, b=men)
print(trend)
trend.plot("figure1.png", groups=("women", "men"))

# %% [markdown]
# The warning and the notes are worth reading. Many of Garg's occupations, such as "statistician",
# are too rare in these novels to be scored at all. Others are scored only in the periods that
# have them. Each word is compared with itself, so a word's absence does not pass for a change.
#
# All six estimates are negative, and five of the intervals exclude zero, so occupations lie
# closer to men throughout. The changes and the slopes are close to zero, and their intervals
# include it.
#
# ## Do women and men authors differ?
#
# Two estimates whose intervals overlap can still differ, so we estimate the difference itself. A
# pair such as F and M means the first minus the second. The first table has the gap in each period,
# and the second the difference between the two slopes.

# %%
print(trend.estimate_contrast(by=("F", "M")).round(3).to_string())
print(trend.estimate_slope(by=("F", "M")).round(3).to_string())

# %% [markdown]
# Occupations are a little less male in women's novels in every period, but none of the gaps is
# significant, and the two slopes do not differ. pyembed tests each significant result for
# artefacts, and would name any that it found in the column `flagged`.
#
# ## Robustness
#
# Another researcher might have counted two words on each side as a word's context, instead of five
# (`window`). They might also have measured closeness by SemAxis instead of by the default, the
# relative norm distance (`rnd`). `robustness` estimates the slopes under every combination, and
# draws a specification curve.

# %%
choices = {"window": [2, 5], "measure": ["rnd", "semaxis"]}
curve = pe.robustness(
    novels, jobs, women, men, vary=choices, estimate="slope", periods=periods, **design
)
curve.plot("figure2.png")

# %% [markdown]
# The warning is the one from before. Each point of the figure is a slope, and the marks below it
# show the choices behind it. Every interval includes zero, so the answer does not depend on these
# choices: the novels show that occupations were male, and do not show that this changed, for either
# group of authors.
#
# ## Quotations
#
# A reader will want to see what lies behind the numbers. `passages` draws uses at random, so that
# the quotations are not chosen to suit the result.

# %%
print(*pe.passages(novels, "nurse", period=(1895, 1920), n=2).passage, sep="\n")

# %% [markdown]
# Here Nurse looks after children, which is a reminder that an occupation's name may not have meant
# what it does today. The table that `passages` returns also has each passage's author, title and
# year, for the citation.
#
# ## Tables, methods and the archive
#
# The ending of a file's name chooses its format, here Word and LaTeX. `write_methods` writes a
# paragraph for the methods section, with its references in BibTeX. The replication archive holds
# the settings, the results, and a script in each language that repeats the study. It holds none of
# the novels' text.

# %%
pe.write_table(trend, "table1.docx", title="The gender of occupations")
pe.write_table(trend, "table1.tex", title="The gender of occupations")
pe.write_methods(trend, "methods.docx", groups=("women", "men"), bibliography="paper.bib")
pe.write_replication(trend, "replication.zip", novels)
print(pe.methods_paragraph(trend, groups=("women", "men")))

# %% [markdown]
# The manual's page "Tables, methods and archives" describes these files, and a report that puts the
# whole study on one page for your co-authors.
