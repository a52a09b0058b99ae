"""Association rules from a long table, beside R's arules and pyfim, and settings that run away."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from analytics import fit
from benchmarks.harness import Result, growth, once, run_r, seconds

SUPPORT, CONFIDENCE, MAX_ITEMS = 0.002, 0.3, 4
ARULES = f"""
    suppressMessages(library(arules))
    settings <- list(support = {SUPPORT}, confidence = {CONFIDENCE}, minlen = 2, maxlen = {MAX_ITEMS})
    work <- function() apriori(
        as(split(d$item, d$basket), "transactions"), settings, control = list(verbose = FALSE))
    once <- function() system.time(found <<- work())[["elapsed"]]
    cat(min(replicate(4, once())), length(found))
"""


def long_table(n: int, n_items: int = 500) -> pd.DataFrame:
    """About ten items a basket, a few of them common, and half of the baskets with a bundle."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(5, n_items + 5)
    baskets = np.repeat(np.arange(n), 1 + random.poisson(8, n))
    items = random.choice(n_items, len(baskets), p=shares / shares.sum())
    bundles, buyers = random.integers(0, n_items, (60, 3)), np.arange(0, n, 2)
    bundled = bundles[random.integers(0, len(bundles), len(buyers))].ravel()
    table = pd.DataFrame(
        {"basket": np.append(baskets, buyers.repeat(3)), "item": np.append(items, bundled)}
    )
    table = table.drop_duplicates().sort_values("basket", ignore_index=True)
    return table.assign(item="item " + table["item"].astype(str))


def ours(table: pd.DataFrame) -> pd.DataFrame:
    settings = {"min_support": SUPPORT, "min_confidence": CONFIDENCE, "max_items": MAX_ITEMS}
    return fit("association", table, basket="basket", item="item", **settings).tables["Rules"]


def with_pyfim(table: pd.DataFrame) -> list[tuple]:
    """A plain loop groups the rows, since it is faster than `groupby`."""
    import fim

    baskets = defaultdict(list)
    for basket, item in zip(table["basket"].tolist(), table["item"].tolist(), strict=True):
        baskets[basket].append(item)
    settings = {"supp": 100 * SUPPORT, "conf": 100 * CONFIDENCE, "zmin": 2, "zmax": MAX_ITEMS}
    return fim.fpgrowth(list(baskets.values()), "r", report="scl", mode="o", **settings)


def run() -> Iterator[Result]:
    for n in (10_000, 200_000):
        table = long_table(n)
        taken, found = seconds(partial(ours, table)), len(ours(table))
        work = f"Association rules, {n:,} baskets"
        theirs, their_rules = map(float, run_r(ARULES, table).split())
        yield Result(work, taken, {"arules": theirs}, 5, f"{found:,} rules; {their_rules:,.0f}")
        peer = {"pyfim": seconds(partial(with_pyfim, table))}
        yield Result(work, taken, peer, 2, f"{found:,} rules; {len(with_pyfim(table)):,}")
    yield growth("association rules", seconds(partial(ours, long_table(20_000))), taken)
    dense = pd.DataFrame(np.random.default_rng(0).random((5_000, 60)) < 0.6).add_prefix("item ")
    runaway = partial(fit, "association", dense, min_support=0.001, max_items=10)
    yield Result("Association rules, settings that would give billions", once(runaway), {})
