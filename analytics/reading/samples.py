"""The sample data sets, by name."""

from analytics.companions import companion
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError


def sample(name: str) -> Dataset:
    """One of the sample data sets that the app offers, with its target and levels set.

    Parameters
    ----------
    name
        Such as "credit", "churn" or "iris". The error for an unknown name lists them all.

    Examples
    --------
    >>> golf = sample("golf")
    >>> len(golf), golf.target
    (14, 'play')
    """
    with companion("data.catalogue") as catalogue:
        if not isinstance(name, str) or name not in catalogue.samples():
            known = ", ".join(sorted(catalogue.samples()))
            raise InputError(f"There is no sample “{name}”. Choose from: {known}.")
        data: Dataset = catalogue.samples()[name].load()
    return data
