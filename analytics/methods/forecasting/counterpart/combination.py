"""A combination of the families' fits."""

from collections.abc import Sequence

from analytics.methods.forecasting.combination import CombinedFit, RootArimaFit
from analytics.pycode import Script


def write_combination(code: Script, fits: Sequence[CombinedFit]) -> None:
    """Defines `combination`, and `squared` if any ARIMA was fitted to square roots."""
    if any(isinstance(fit.members.get("arima"), RootArimaFit) for fit in fits):
        code.write(
            '''
            def squared(fit):
                """A fit to square roots, in the series' own units."""
                error = fit.error * np.sqrt(4 * fit.mean**2 + 2 * fit.error**2)
                sizes = fit.sizes * np.sqrt(4 * fit.fitted**2 + 2 * fit.sizes**2)
                return Fit(fit.mean.clip(lower=0) ** 2, error, fit.fitted.clip(lower=0) ** 2, sizes)
            '''
        )
        code.blank()
    code.write(
        '''
        def combination(y, fits, equal=False):
            """A mean of the fits, weighted by 1 over their mean squared errors."""
            errors = pd.concat([y - fit.fitted for fit in fits], axis=1).dropna()
            sizes = rms(errors).to_numpy() / y.abs().max() + 1e-15
            weights = np.ones(len(fits)) if equal else 1 / sizes**2
            weights /= weights.sum()
            print("Weights:", weights.round(3))

            def average(values):
                return sum(weight * value for weight, value in zip(weights, values))

            both = Fit(*map(average, zip(*fits)))
            spread = np.sqrt(average((fit.mean - both.mean) ** 2 for fit in fits))
            return both._replace(spread=spread)
        '''
    )
