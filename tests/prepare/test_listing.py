import pandas as pd

from analytics.dataset.dataset import as_dataset
from analytics.prepare.explore.exploration import Exploration


def test_the_table_filters_then_sorts_with_gaps_last():
    frame = pd.DataFrame({"town": ["a", None, "c", "d", "e"], "miss": [2, 9, None, -4, 30.5]})
    data = as_dataset(frame.assign(age=[40, 50, 60, 70, 20]))
    (table,) = Exploration(picture="table", sort="miss", condition="age > 30").draw(data)
    assert table.rows == [[9, None, 50], [2, "a", 40], [-4, "d", 70], [None, "c", 60]]
    assert not Exploration(picture="table", condition="age > 99").draw(data)[0].rows
