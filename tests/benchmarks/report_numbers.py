"""The report's numbers, timed against a plain scikit-learn script that computes the same.

Both get the same data, splits, folds and grids, and neither draws. Times are CPU time.
The peer uses GridSearchCV, SVC, AdaBoostClassifier and NearestCentroid, and NumPy where
scikit-learn has nothing. Run it with `python tests/benchmarks/report_numbers.py`.
"""

import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from marginkit.assignment.layout import open_assignment

ASSIGNMENT = open_assignment(Path(__file__).resolve().parents[2])
data = ASSIGNMENT.import_module("data")
mixture = ASSIGNMENT.import_module("data.mixture")
report = ASSIGNMENT.import_module("reports.report")
settings = ASSIGNMENT.import_module("reports.settings")
comparison = ASSIGNMENT.import_module("reports.experiments.comparison")
committee = ASSIGNMENT.import_module("reports.experiments.committee")
surface = ASSIGNMENT.import_module("reports.surface")


def ours(context):
    modules = {
        name: ASSIGNMENT.import_module(f"reports.sections.{name}") for name in report.SECTIONS
    }
    return {name: module.run(context).numbers() for name, module in modules.items()}


def peer(context):
    return {
        "comparison": peer_comparison(context),
        "kernel": peer_kernel(context.source("ribbon"), context.source("sweep")),
        "selection": peer_selection(context.source("mixture")),
        "adaboost": peer_adaboost(context.source("mixture")),
        "committee": peer_committee(context.source("clouds")),
    }


def splitter(y, k=10):
    return [(np.delete(np.arange(len(y)), fold), fold) for fold in settings.fixed_folds(y, k)]


def search(X, y, Cs, gammas, k):
    grid = {"C": list(Cs), "gamma": list(gammas)}
    return GridSearchCV(SVC(), grid, cv=splitter(y, k)).fit(X, y)


def peer_comparison(context):
    errors = []
    for index in range(comparison.SPLITS):
        X, y, X_test, y_test = comparison.draw_split(
            context, context.source("mixture"), index, True
        )
        scaler = MinMaxScaler().fit(X)
        X, X_test = scaler.transform(X), scaler.transform(X_test)
        svm = search(X, y, comparison.CS[1:2], comparison.gamma_grid(2), comparison.FOLDS)
        svm = search(X, y, comparison.CS, [svm.best_params_["gamma"]], comparison.FOLDS)
        wrong = 0
        for kept, fold in splitter(y, comparison.FOLDS):
            model = AdaBoostClassifier(n_estimators=settings.ROUNDS).fit(X[kept], y[kept])
            wrong += (np.array(list(model.staged_predict(X[fold]))) != y[fold]).sum(axis=1)
        rounds = int(np.argmin(wrong)) + 1, settings.ROUNDS
        models = svm, *(AdaBoostClassifier(n_estimators=n).fit(X, y) for n in rounds)
        errors.append([1 - m.score(*rows) for m in models for rows in ((X, y), (X_test, y_test))])
        if index == 0:
            for model in models:
                surface.sample(model.decision_function, X_test)
    return {"svm_test": np.mean(errors, axis=0)[1]}


def peer_kernel(ribbon, sweep):
    surface.sample(SVC(gamma=100).fit(ribbon.X, ribbon.y).decision_function, ribbon.X)
    correct = []
    for gamma in settings.SWEEP_GAMMAS:
        svm = SVC(gamma=gamma).fit(sweep.X, sweep.y)
        correct.append(int((svm.predict(sweep.X) == sweep.y).sum()))
        cross_val_score(svm, sweep.X, sweep.y, cv=splitter(sweep.y))
        surface.sample(svm.decision_function, sweep.X)
    return {"correct": correct}


def peer_selection(rows):
    svm = search(rows.X, rows.y, settings.CS, settings.GAMMAS, 10)
    for X in (rows.X, rows.X_test):
        surface.sample(svm.decision_function, X)
    return {"test_errors": int((svm.predict(rows.X_test) != rows.y_test).sum())}


def peer_adaboost(rows):
    model = AdaBoostClassifier(n_estimators=settings.ROUNDS).fit(rows.X, rows.y)
    # scikit-learn divides its scores by the sum of its weights, which are twice the alphas.
    scale = np.cumsum(model.estimator_weights_)[:, np.newaxis] / 4

    def scores(X):
        return scale * np.array(list(model.staged_decision_function(X)))

    training, test = scores(rows.X), scores(rows.X_test)
    surface.sample(lambda X: scores(X)[-1], rows.X)  # the one pass yields the earlier rounds too
    misfit = 1 / (1 + np.exp(-2 * test)) - mixture.true_posterior(rows.X_test)
    return {
        "loss": np.exp(-rows.y * training).sum(axis=1),
        "errors": (np.sign(training) != rows.y).sum(axis=1),
        "test_errors": (np.sign(test) != rows.y_test).sum(axis=1),
        "posterior_rmse": np.sqrt((misfit**2).mean(axis=1)),
    }


def peer_committee(rows):
    X, y, rng = rows.X, rows.y, np.random.default_rng(0)

    def med(X, y):
        return NearestCentroid().fit(X, y).predict

    def nearer(plus, minus):
        return lambda X: np.where(((X - plus) ** 2).sum(1) <= ((X - minus) ** 2).sum(1), 1, -1)

    def selected(q):
        def fit(X, y):
            pairs = zip(rng.choice(X[y > 0], q), rng.choice(X[y < 0], q), strict=True)
            return min((nearer(*pair) for pair in pairs), key=lambda f: (f(X) != y).sum())

        return fit

    def boosted(fit, X=X, y=y):
        def member(subset):
            return fit(X[subset], y[subset]) if len(set(y[subset])) == 2 else first

        classes = [rng.permutation(np.flatnonzero(y == label)) for label in (1, -1)]
        first = member(np.concatenate([subset[: len(subset) // 4] for subset in classes]))
        opinion = first(X)
        wrong, right = (rng.permutation(np.flatnonzero(m)) for m in (opinion != y, opinion == y))
        second = member(np.r_[wrong[: len(wrong) // 2], right[: len(wrong) // 2]])
        third = member(np.flatnonzero(opinion != second(X)))
        return lambda X: np.sign(first(X) + second(X) + third(X))

    def mean_error(make, runs):
        return np.mean([make()(X) != y for _ in range(runs)])

    mean_error(lambda: boosted(med), settings.RUNS)
    runs_per_q = committee.RUNS_PER_Q["reference"]
    for q, runs in [(settings.Q, settings.RUNS), *((q, runs_per_q) for q in settings.QS)]:
        mean_error(lambda q=q: selected(q)(X, y), runs)
        mean_error(lambda q=q: boosted(selected(q)), runs)
    for kept, fold in splitter(y) * settings.REPEATS:
        for fit in (med, selected(settings.Q)):
            for predict in (fit(X[kept], y[kept]), boosted(fit, X[kept], y[kept])):
                np.mean(predict(X[fold]) != y[fold])
    for predict in [med(X, y), *(boosted(selected(settings.Q)) for _ in range(4))]:
        surface.sample(predict, X, 200)
    return {"med_errors": int((med(X, y)(X) != y).sum())}


def measure() -> tuple[float, float]:
    """Our seconds and the peer's. It fails if the two disagree on a number that must match."""
    manifest = ASSIGNMENT.manifest
    sets = {name: data.load(ASSIGNMENT.root, spec) for name, spec in manifest.data.items()}
    code = report.TaskFunctions(ASSIGNMENT.import_functions(), manifest.tasks)
    context = report.Context(code, sets.__getitem__, reference=True)
    seconds, results = [], []
    for compute in (ours, peer):
        start = time.process_time()
        results.append(compute(context))
        seconds.append(time.process_time() - start)
    mine, theirs = results
    assert mine["kernel"]["correct"] == theirs["kernel"]["correct"]
    assert mine["selection"]["test_errors"] == theirs["selection"]["test_errors"]
    assert mine["committee"]["med_errors"] == theirs["committee"]["med_errors"]
    assert abs(mine["comparison"]["svm_test"] - theirs["comparison"]["svm_test"]) < 0.005
    return seconds[0], seconds[1]


if __name__ == "__main__":
    our_seconds, peer_seconds = measure()
    print(f"{our_seconds:.1f} s against {peer_seconds:.1f} s: {peer_seconds / our_seconds:.1f}x")
