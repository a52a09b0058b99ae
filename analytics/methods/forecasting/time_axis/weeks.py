"""Week numbers at New Year, where a day's calendar year need not be the year of its ISO week."""

import numpy as np

from analytics.arrays import Floats

IN_ORDER = 0.8  # of the steps from row to row are of one week, in a file that runs in order


def iso_years(years: Floats, weeks: Floats) -> Floats:
    """Correct the years of ISO weeks: 31 December 2018 is in week 1 of 2019, not of 2018.

    Such a row lies beside the far end of its year, not beside the weeks that are near its own.
    """
    keys = 100 * years + weeks
    starts = np.append(True, keys[1:] != keys[:-1])
    runs = keys[starts]
    step = np.select([weeks == 1, weeks >= 52], [1, -1])
    inwards, far_end = keys + step, 100 * years + np.where(weeks == 1, 52, 1)
    moved = np.zeros(len(keys), np.bool_)

    if np.isin(np.diff(runs), (1, -1)).sum() >= IN_ORDER * (len(runs) - 1):
        padded, run = np.pad(runs, 1), starts.cumsum()
        beside = np.array([padded[run - 1], padded[run + 1]])
        near = (beside == inwards).any(axis=0)
        far = ((beside == far_end) | ((beside == far_end + 1) & (weeks == 1))).any(axis=0)
        moved = far & ~near & np.isin(far_end - step, keys)

    # In any order, it is alone at its end of the year, and missing from the other year.
    alone = ~np.any([np.isin(keys + step * away, keys) for away in range(1, 6)], axis=0)
    lacking = ~np.isin(keys + 100 * step, keys[~moved])
    adjoins = np.isin(far_end - step, keys) | np.isin(inwards + 100 * step, keys)
    return np.asarray(years + step * (moved | (alone & lacking & adjoins)))
