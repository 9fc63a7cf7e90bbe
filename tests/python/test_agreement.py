from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from pyembed.validation.agreement import krippendorff_alpha


def alpha_of(labels, level=0.95):
    """`labels` has a row for each passage, and a column for each coder."""
    table = pd.DataFrame(labels).rename_axis("id").reset_index().melt("id", value_name="label")
    return krippendorff_alpha(table, level, np.random.default_rng(0))


def plain_alpha(labels):
    units = [own for row in labels if len(own := row[~np.isnan(row)]) > 1]
    values = np.concatenate(units)
    observed = sum((a - b) ** 2 / (len(x) - 1) for x in units for a, b in permutations(x, 2))
    expected = sum((a - b) ** 2 for a, b in permutations(values, 2)) / (len(values) - 1)
    return 1 - observed / expected


def test_krippendorff_s_own_example():
    """Four observers and twelve units, from Computing Krippendorff's Alpha-Reliability (2011)."""
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    labels = np.array([[np.nan if x == "." else int(x) for x in own] for own in coders]).T
    assert alpha_of(labels).estimate == pytest.approx(0.849, abs=5e-4)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_alpha_is_that_of_its_definition(offset):
    random = np.random.default_rng(1)
    labels = random.normal(size=(30, 1)) + random.normal(size=(30, 4))
    labels[random.random(labels.shape) < 0.4] = np.nan
    found, narrower = alpha_of(labels + offset), alpha_of(labels + offset, 0.5)
    assert found.estimate == pytest.approx(plain_alpha(labels))
    assert found.low < narrower.low < found.estimate < narrower.high < found.high < 1


def test_alpha_where_there_is_little_to_go_by():
    assert np.isnan(alpha_of([[1, np.nan], [np.nan, 2]]).estimate)
    assert np.isnan(alpha_of([[0.1, 0.1], [0.1, 0.1]]).estimate)
    assert alpha_of([[1, 1], [2, 2]])[:3] == pytest.approx((1, np.nan, np.nan), nan_ok=True)
    assert alpha_of([[1, 2]])[:3] == pytest.approx((0, np.nan, np.nan), nan_ok=True)
