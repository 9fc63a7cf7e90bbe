"""The rest of text2vec, and the nearest way to each."""

from __future__ import annotations

from typing import NoReturn

from pyembed._errors import InputError

_TOPICS = "pyembed has no topic models; use text2vec itself."
_LSA = "Use `train_svd` with `matrix` set to documents."
_DOCUMENTS = "Use `document_similarity`."

UNSUPPORTED = {
    "BNS": "Use `TfIdf`.",
    "Collocations": "Use `find_phrases` and `join_phrases`.",
    "LDA": _TOPICS,
    "LSA": _LSA,
    "LatentDirichletAllocation": _TOPICS,
    "LatentSemanticAnalysis": _LSA,
    "RWMD": _DOCUMENTS,
    "RelaxedWordMoversDistance": _DOCUMENTS,
    "as.lda_c": _TOPICS,
    "coherence": _TOPICS,
    "combine_vocabularies": "Pass all the texts to one `itoken`.",
    "jsPCA_robust": "Use `project_words`.",
    "perplexity": _TOPICS,
    "postag_lemma_tokenizer": "Tag the texts first, and pass the token lists to `itoken`.",
    "split_into": "`itoken` cuts the texts into chunks itself.",
    "vocabulary": "Use `create_vocabulary`.",
}


def unsupported(name: str) -> NoReturn:
    raise InputError(f"text2vec's `{name}` is not supported. {UNSUPPORTED[name]}")
