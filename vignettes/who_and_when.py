# %% [markdown]
# # Answering a referee
#
# Has work become less of a man's subject in the words of Australia's prime ministers? A trend is
# only the start of an answer. A referee will ask whether the archive's mix of texts changed, when
# the change came, who made it, and which documents it rests on. This page asks all of that in 20
# lines of code. It takes about five minutes on one core.
#
# ## The archive
#
# The speeches, interviews and media releases of the prime ministers were collected by Tim Sherratt,
# and are licensed from the Commonwealth of Australia under Creative Commons Attribution 3.0
# Australia. Download the repository <https://github.com/wragge/pm-transcripts>, and unpack it as
# the folder `pm-transcripts`. It has an XML file for each transcript. We name the elements that
# hold the text and the date, and the others, such as `prime-minister` and `release-type`, become
# variables. If a message names a file that cannot be read, move that file out of the folder. The
# results below are for a copy without the 110 files that are unreadable, empty or undated, so yours
# may differ slightly.
#
# The archive has few texts from before 1960, so we start there. Texts of the same day often share a
# topic, and we cluster by the day. The intervals are then about these prime ministers. For a claim
# about prime ministers in general we would cluster by `prime-minister`, but a decade has only a few
# of them.

# %%
import pyembed as pe

archive = pe.read_corpus("pm-transcripts/transcripts", "content", "release-date", store="pm")
texts = archive.subset("year >= 1960")
study = pe.train_study(texts, periods=10, cluster="release-date", cache="fits")

# %% [markdown]
# The folder named in `store` keeps the corpus, and the one in `cache` the trained models, so a
# second run skips the slow steps.
#
# ## The trend
#
# A positive score means that the words for work lie closer to the words for women than to those for
# men.

# %%
work = ["work", "jobs", "job", "employment", "wages", "workers", "workforce", "business"]
women, men = ["women", "woman", "she", "her"], ["men", "man", "he", "his", "him"]
print(trend := pe.bias_over_time(study, work, women, men))

# %% [markdown]
# The estimates lean towards men in the 1960s and 1970s, and are close to zero from the 1980s. The
# evidence for a change is weak. The interval of the last decade minus the first includes zero, and
# the slope is on the edge of significance.
#
# ## Is it the mix of texts?
#
# The early archive is mostly media releases and speeches, and the later one has many interviews. If
# those kinds of text talk of work differently, the trend moves although no kind of text has
# changed. `adjust` weights the documents so that every decade has the same mix.

# %%
adjusted = pe.bias_over_time(study, work, women, men, adjust="release-type")
print(adjusted.slope.round(3).to_string())
adjusted.plot("adjusted.png")

# %% [markdown]
# The solid line is the adjusted trend, and the dashed one is the trend from before. At the same
# mix, the slope is a third as steep and is not significant. Do not put all of that down to the
# weights, though. As the warning says, the kinds of text that some decade lacks are left out, so
# the adjusted trend also describes fewer documents.
#
# ## When did it change?
#
# Decades are an arbitrary choice. `smooth` fits a curve over the documents' own dates, and its band
# holds for all dates at once.

# %%
curve = trend.smooth()
curve.plot("curve.png")

# %% [markdown]
# The curve is lowest around 1970 and levels off in the 1980s. Its line would be drawn thick
# wherever it clearly rises or falls, and it is nowhere thick. So these texts do not date a turning
# point.
#
# ## Did an event matter?
#
# Julia Gillard became Australia's first woman prime minister on 24 June 2010. We chose that date
# before looking at the scores, as one must, since some date will always look special afterwards.
# The event study sets each year around it against the last year before.

# %%
event = trend.estimate_event("2010-06-24", width="year", leads=4, lags=3)
print(event.tests.round(3).to_string())
event.plot("event.png")

# %% [markdown]
# The first row is the mean of the three years after, minus that of the four years before. It is
# close to zero. The other two rows ask whether the score was moving already, and find no sign of
# that. The intervals are wide, however, and do not rule out an effect as large as the change from
# the 1960s to the 2010s.
#
# ## Who spoke how?
#
# With `per`, `score_uses` gives each prime minister a score. The column `shrunk` draws each
# estimate towards the others, the more so the less is known of it, and is the one to rank by. The
# whole table also has standard errors and intervals.

# %%
speakers = pe.score_uses(study, work, women, men, per="prime-minister")
print(speakers.sort_values("shrunk")[["prime-minister", "estimate", "shrunk", "n_uses"]].round(3))

# %% [markdown]
# John McEwen held office for three weeks, and his extreme score rests on a handful of uses, so it
# is shrunk the most. The order is nearly that of time: all the prime ministers before Bob Hawke are
# below all those from him on. The two highest are Kevin Rudd and Julia Gillard, which fits the
# event study, since he was the one she followed.
#
# These differences are larger than the trend's, because they answer a narrower question. They show
# how each speaker used the words for work, with the words for women and men held at their meaning
# in the whole archive. The trend lets those words change too. An interview also includes the
# journalists' words, which count here as the prime minister's.
#
# ## Which documents and words?
#
# `explain` splits the change from the first decade to the last among the documents, the words of
# the lists, and their neighbouring words.

# %%
print(why := trend.explain())

# %% [markdown]
# This is the most sobering result. One word, "workforce", accounts for about all of the change. It
# was rare in the 1960s, so each of its few uses there weighs heavily, and removing a handful of the
# thousands of documents would undo the estimate. A paper should report that, and show the trend
# without the word.
#
# ## The replication archive
#
# The archive keeps the settings and all of these results, with a script in each language that makes
# them again and compares the numbers. It holds none of the transcripts' text.

# %%
results = {"adjusted": adjusted, "curve": curve, "event": event, "speakers": speakers, "why": why}
pe.write_replication(trend, "transcripts.zip", texts, tables=results)

# %% [markdown]
# In sum, the later prime ministers used the words for work in less male contexts than the earlier
# ones did. But the trend itself shows no clear change once the mix of texts is held fixed, and
# nothing turned in 2010 that these data can detect.
#
# The same lines work on a parliament. From ParlaMint, `read_corpus` brings the variables that such
# a paper needs: `Speaker_minister`, `Party_status` (coalition or opposition) and `Term` (the
# legislature). The manual's page "Who changed, when, and in which words" has the details of each
# method, and also describes `decompose` and `bias_regression`.
