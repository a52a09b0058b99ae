"""The pictures of the lesson on linear regression show what its words say."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Lasso, LassoLars, Ridge
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale

from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.regression.curves import STRENGTHS, RaiseTheDegree
from analytics.teaching.plays.predict.regression.lines import KNOB, StraightLine
from analytics.teaching.stage.clouds import trained
from analytics.teaching.textbook.predict.penalties import lasso, ridge
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def picture(title, **settings):
    return frames(step_play("regression", title, **settings))[0]


def sweep(title, name, option, values, **settings):
    return np.array([figure(picture(title, **{option: one}, **settings), name) for one in values])


def test_the_film_ends_at_least_squares_which_passes_through_no_dot():
    play = step_play("regression", "Fit a line")
    table, (first, *_, last) = play.cloud.table(play.fields), frames(play)
    fit = sm.OLS(table["Rent"], sm.add_constant(table["Floor area"])).fit()
    assert figure(last, "Least squares") == pytest.approx(fit.ssr, abs=0.5)
    assert f"adds {fit.params['Floor area']:.2f} to Rent" in last.caption
    assert figure(first, "Your squared error") > 3 * fit.ssr
    assert fit.resid.abs().min() > 0.5


def test_the_squares_are_square_and_add_up_to_the_squared_error():
    play = step_play("regression", "Fit a line")
    shown = frames(play)[0]
    boxes = shown.panels[0].marks[0]
    widths, heights = abs(boxes.x1 - boxes.x0), abs(boxes.y1 - boxes.y0)
    assert shown.panels[0].square
    assert widths == pytest.approx(heights)
    area = widths @ heights * play.fields.up.unit**2
    assert figure(shown, "Your squared error") == pytest.approx(area, abs=0.6)


def test_r_squared_peaks_below_one_at_least_squares_and_can_be_negative():
    cloud = step_play("regression", "Beat the mean").cloud
    line = np.poly1d(np.polyfit(cloud.x, cloud.y, 1))
    best = round(r2_score(cloud.y, line(cloud.x)), 2)
    wrong_way, peak, top = sweep("Beat the mean", "R-squared", "height", [-2, line(KNOB), 3])
    assert figure(picture("Beat the mean"), "R-squared") == 0
    assert wrong_way < 0 < top < peak == best < 1


def test_an_outlier_tilts_the_line_from_far_out_and_hides_its_residual():
    play = step_play("regression", "Move an outlier")
    line, tilts, residuals = StraightLine.fitted(play.cloud), [], []
    for x in (play.x, 2.9):
        shown = picture("Move an outlier", x=x, y=line.at(x) - 1.5)
        inputs, y = np.append(play.cloud.x, x), np.append(play.cloud.y, line.at(x) - 1.5)
        fit = sm.OLS(y, sm.add_constant(inputs)).fit()
        cooks = fit.get_influence().cooks_distance[0][-1]
        assert figure(shown, "Its Cook's distance") == round(cooks, 2)
        assert (cooks > 1) == (x == 2.9)
        tilts.append(abs(figure(shown, "Slope with it") - figure(shown, "Slope without it")))
        residuals.append(abs(fit.resid[-1]))
    assert tilts[1] > 5 * tilts[0]
    assert residuals[1] < residuals[0] / 2


def test_new_rows_are_best_predicted_by_a_low_degree():
    own = sweep("Bend the line", "Error on training rows", "degree", range(1, 10))
    new = sweep("Bend the line", "Error on new rows", "degree", range(1, 10))
    assert (np.diff(own) <= 0).all()
    assert new.argmin() + 1 in (2, 3)
    assert min(new[0], new[-1]) > 1.5 * new.min()


@pytest.mark.parametrize("degree", [1, 2, 9])
def test_a_polynomial_is_numpys(degree):
    play = step_play("regression", "Bend the line")
    x, y = play.cloud.xy.T
    expected = np.polynomial.Polynomial.fit(x, y, degree)(x)
    assert play.heights(play.solve(degree), x) == pytest.approx(expected, abs=1e-4)


def test_a_degree_too_high_for_the_points_asks_for_more():
    assert "lower the degree" in picture("Bend the line", size=10, degree=9).caption


def test_ridge_helps_and_then_harms_but_keeps_every_power():
    places = range(0, 25, 3)
    new = sweep("Add a penalty", "Error on new rows", "strength", places)
    own = sweep("Add a penalty", "Error on training rows", "strength", places)
    assert min(new[0], new[-1]) > 1.5 * new.min()
    assert (np.diff(own) >= 0).all()
    assert set(sweep("Add a penalty", "Powers kept", "strength", places)) == {9}


def test_the_lasso_drops_powers():
    first, middle, last = sweep("Try the lasso", "Powers kept", "strength", [0, 16, 24])
    assert first == 9 > middle > last == 0


@pytest.mark.parametrize("place", [4, 12, 18])
@pytest.mark.parametrize("penalty", STRENGTHS)
def test_a_penalised_curve_is_scikit_learns(penalty, place):
    play = step_play("regression", "Add a penalty", penalty=penalty, strength=place)
    (x, y), strength = play.cloud.xy.T, STRENGTHS[penalty][place]
    inputs = scale(play.powers(x, 9)[:, 1:])
    model = LassoLars(strength) if penalty == "lasso" else Ridge(len(y) * strength / y.std())
    expected = model.fit(inputs, y).predict(inputs)
    assert play.heights(play.path()[-1], x) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("textbook", "library"), [(ridge, Ridge(50 * 0.2)), (lasso, Lasso(0.2, tol=1e-12))]
)
def test_the_textbook_penalties_match_scikit_learn_and_the_real_method(textbook, library):
    random = np.random.default_rng(0)
    x = scale(random.normal(size=(50, 4)) + random.normal(size=(50, 1)))
    y = scale(x @ [2, -1, 0, 0] + random.normal(size=50))
    b = textbook(x, y, 0.2)
    assert b == pytest.approx(library.fit(x, y).coef_, abs=1e-7)
    real = trained("linear", x, y, penalty=textbook.__name__, strength=0.2)
    assert real.estimate(x) == pytest.approx(x @ b, abs=1e-6)


def test_the_goal_needs_a_penalty_that_is_strong_but_not_too_strong():
    assert reaches("regression/goal", options={"penalty": "lasso", "strength": 200})
    assert not reaches("regression/goal", options={"penalty": "lasso", "strength": 500})
    assert not reaches("regression/goal")


def test_the_line_to_diagnose_misses_a_bend():
    play = RaiseTheDegree(**exercises()["regression/diagnose"].shows.settings)
    residuals = StraightLine.fitted(play.cloud).residuals(play.cloud)[play.cloud.x.argsort()]
    assert np.sign([part.mean() for part in np.split(residuals, 5)[::2]]).tolist() == [-1, 1, -1]
    own, new = play.errors(play.solve(1))
    assert new / 1.3 < own > 2 * play.errors(play.solve(2))[1]


def test_the_total_square_fits_when_the_points_lie_far_from_the_first_line():
    low = [(x, -2.5 + 0.1 * (x % 2), 0) for x in range(-3, 4)]
    total = picture("Fit a line", points=low).panels[1]
    assert total.marks[0].x1 < total.x.high


def test_an_error_that_is_off_the_scale_is_not_drawn_as_level():
    chart = picture("Add a penalty", strength=3).panels[2]
    new_rows = chart.marks[2].y
    assert new_rows[0] > chart.y.high
    assert (np.diff(new_rows) < 0).all()
