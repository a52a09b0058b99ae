"""A support vector machine, written with scikit-learn."""

from analytics.methods.counterparts.distances import write_distance_coding
from analytics.methods.counterparts.pipelines import fit_pipeline, standardising_target
from analytics.methods.svm.kernel_functions import KERNELS, LINEAR, POLYNOMIAL, SIGMOID
from analytics.methods.svm.model import SvmModel
from analytics.pycode import Script, call


def write(code: Script, model: SvmModel) -> None:
    kernel, c, epsilon, tolerance = model.params
    write_distance_coding(code, model, model.used, model.space)
    settings: dict[str, object] = {
        "kernel": KERNELS[kernel.kind].replace("polynomial", "poly"),
        "C": c,
    }
    if kernel.kind != LINEAR:
        settings["gamma"] = kernel.gamma
    if kernel.kind in (POLYNOMIAL, SIGMOID):
        settings["coef0"] = kernel.bias
    if kernel.kind == POLYNOMIAL:
        settings["degree"] = kernel.degree
    if kernel.kind == SIGMOID:
        code.differs(
            "With this kernel the problem has several optima, and solvers may find others."
        )
    elif not all(machine.converged for machine in model.machines):
        code.differs("Chalkfit's solver stopped before it had converged.")
    else:
        code.comment(
            f"Both solvers stop within {tolerance:g} of the optimum, so last digits may differ."
        )
    settings["tol"] = tolerance
    if not model.pairs:
        code.use("sklearn.svm", "SVR")
        fit_pipeline(
            code, model, standardising_target(code, call("SVR", **settings, epsilon=epsilon))
        )
        return
    code.use("sklearn.svm", "SVC")
    code.use("sklearn.pipeline", "Pipeline")
    shape = {"decision_function_shape": "ovo"} if len(model.pairs) > 1 else {}
    code.write("estimator = $estimator", estimator=call("SVC", **settings, **shape))
    weights = ", estimator__sample_weight=train[weight]" * code.is_weighted
    code.write(
        f"""
        model = Pipeline([("coding", coding), ("estimator", estimator)])
        model.fit(train[inputs], train[target].map(classes.index){weights})
        print(len(estimator.support_), "support vectors")
        """
    )
    _write_probabilities(code, model)


def _write_probabilities(code: Script, model: SvmModel) -> None:
    code.begin("Turn decision values into probabilities")
    code.comment(
        "This is Platt scaling. Chalkfit fitted each line to rows that were held out, as "
        "CalibratedClassifierCV would on folds of its own."
    )
    code.write("decisions = model.decision_function(test[inputs])")
    slopes, offsets = ([round(own.sigmoid[at], 8) for own in model.machines] for at in (0, 1))
    if len(model.pairs) == 1:
        code.write(
            """
            slope, offset = $slope, $offset
            second = 1 / (1 + np.exp(-(slope * decisions + offset)))
            probabilities = pd.DataFrame(np.c_[1 - second, second], test.index, classes)
            """,
            slope=slopes[0],
            offset=offsets[0],
        )
    else:
        code.use("itertools", "combinations")
        code.write(
            """
            slopes = $slopes
            offsets = $offsets
            odds = np.exp(offsets - decisions * slopes)  # of each pair's second class
            against = pd.DataFrame(1.0, test.index, classes)
            for pair, (first, second) in enumerate(combinations(classes, 2)):
                against[first] += odds[:, pair]
                against[second] += 1 / odds[:, pair]
            probabilities = (1 / against).div((1 / against).sum(axis=1), axis=0)
            """,
            slopes=slopes,
            offsets=offsets,
        )
    code.write("predicted = probabilities.idxmax(axis=1)")
