import random

import pytest
from parsers import PARSERS, attempt
from support import ROOT


@pytest.mark.parametrize(
    "file", sorted((ROOT / "tests/findings").glob("*-*")), ids=lambda x: x.name
)
def test_what_fuzzing_found_is_read_or_refused(tmp_path, file):
    assert attempt(file.name.partition("-")[0], tmp_path, file.read_bytes()) in (True, False)


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_samples_are_read_or_refused(tmp_path, name):
    chance, samples = random.Random(name), PARSERS[name][1]()
    assert any(attempt(name, tmp_path, sample) for sample in samples)
    for _ in range(100):
        content = bytearray(chance.choice(samples))
        at = chance.randrange(len(content))
        content[at : at + chance.choice([0, 1, 4, 10**6])] = chance.randbytes(
            chance.choice([0, 1, 4])
        )
        attempt(name, tmp_path, bytes(content))
