"""Small functions that pandas lacks. A script defines each where it first needs it."""

from analytics.pycode import Script

FUNCTIONS = {
    "days": '''
        def days(dates):
            """Dates as numbers: the days since 1970."""
            return (dates - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
        ''',
    "as_text": '''
        def as_text(numbers):
            """Numbers as text, with 1.0 written as 1."""
            return (numbers + 0.0).astype("str").str.removesuffix(".0")
        ''',
    "plain_key": r'''
        def plain_key(keys):
            """Without padding or leading zeros, so that 007 matches 7."""
            return keys.str.strip().str.replace(r"^0*([0-9]+?)(\.0*)?$$", r"\1", regex=True)
        ''',
    "weighted_mean": """
        def weighted_mean(values, weights):
            weights = weights.loc[values.dropna().index]
            return (values * weights).sum() / weights.sum() if weights.sum() else np.nan
        """,
    "weighted_sd": """
        def weighted_sd(values, weights):
            weights = weights.loc[values.dropna().index]
            squares = weights * (values - weighted_mean(values, weights)) ** 2
            n = weights.sum()
            return np.sqrt(squares.sum() / (n - 1)) if n > 1 else np.nan
        """,
    "weighted_quantile": '''
        def weighted_quantile(values, weights, share=0.5):
            """A share that falls exactly between two values gives their average."""
            sizes = weights[weights > 0].groupby(values).sum()
            reached = (sizes.cumsum() / sizes.sum()).round(12)
            return (sizes.index[reached >= share].min() + sizes.index[reached > share].min()) / 2
        ''',
    "weighted_mode": """
        def weighted_mode(values, weights):
            sizes = weights.loc[values.index].groupby(values).sum()
            return sizes.idxmax() if len(sizes) else np.nan
        """,
    "quintile": """
        def quintile(values):
            return 1 + (5 * (values.rank() - 0.5) / len(values)).astype(int)
        """,
    "equal_count_cuts": '''
        def equal_count_cuts(values, bins):
            """Much as pd.qcut finds, but tied values stay together, so bins may be fewer."""
            sizes = values.value_counts().sort_index()
            wanted = np.arange(1, bins) / bins * sizes.sum()
            places = np.interp(wanted, sizes.cumsum().iloc[:-1], range(len(sizes) - 1))
            return sizes.index[np.floor(places + 0.5).astype(int) + 1].unique()
        ''',
}
NEEDS = {"weighted_sd": "weighted_mean"}


def function(code: Script, name: str) -> str:
    """Its name, once the script has defined it."""
    if name in NEEDS:
        function(code, NEEDS[name])
    if not any(line.startswith(f"def {name}(") for _, lines in code.parts for line in lines):
        define(code, FUNCTIONS[name])
    return name


def define(code: Script, template: str, /, **values: object) -> None:
    """Put a function at the head of the current part, after any others there."""
    lines = code.parts[-1][1]
    start = max((place + 1 for place, line in enumerate(lines) if not line), default=0)
    rest = lines[start:]
    del lines[start:]
    code.write(template, **values)
    lines += ["", "", *rest]
