"""The peer for `click`: the same fit and report through a stock Dash background callback."""

import sys
from pathlib import Path

import diskcache
from dash import Dash, DiskcacheManager, Input, Output, dcc, html

from analytics import Partition, read_table
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset

if __name__ == "__main__":
    table, port = Path(sys.argv[1]), sys.argv[2]
    data = as_dataset(read_table(table))
    app = Dash(
        background_callback_manager=DiskcacheManager(diskcache.Cache(table.parent / "stock"))
    )
    app.layout = [html.Button("Fit", id="build-fit"), dcc.Graph(), html.Div(id="build-result")]

    def fitted(seed: int) -> html.P:
        run = Run(source=Source(partition=Partition()), method="cart", target="y", seed=seed)
        return html.P(assess(fit_run(run, data)).report.readings, className="report", key=str(seed))

    fitted(0)  # so that every fork starts warm
    app.callback(
        Output("build-result", "children"),
        Input("build-fit", "n_clicks"),
        background=True,
        prevent_initial_call=True,
    )(fitted)
    app.run(port=port)
