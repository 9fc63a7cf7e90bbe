import matplotlib
import pytest
from hypothesis import settings
from support import CASES, planted_texts

import pyembed as pe

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy():
    return pe.read_embedding(CASES / "measures.txt")


@pytest.fixture(scope="session")
def planted():
    return pe.as_corpus(planted_texts())
