"""What the benchmarks of coverage share."""

from __future__ import annotations

import pandas as pd
from scipy import stats

NORMAL = stats.norm.ppf(0.975)


def share(hits: pd.Series, trial: pd.Series) -> str:
    """The intervals of one trial go wrong together, so the error is that between trials."""
    by_trial = hits.groupby(trial).mean()
    return f"{100 * by_trial.mean():.1f} ± {100 * by_trial.sem():.1f}"
