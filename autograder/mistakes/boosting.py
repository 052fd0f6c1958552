import math
from collections.abc import Callable

import numpy as np

from boosting import adaboost, loss_curves, posterior, reweight, staged_scores, stump_weight
from marginkit.checking.api import mistake
from records import Array, Ensemble, Stump
from stumps import best_stump_fast, stump_predict


@mistake("4.1", slip=True)
def no_guard(error: float) -> float:
    """A perfect stump has error 0. With no guard, the formula then divides by 0."""
    return 0.5 * math.log((1 - error) / error)


@mistake("4.1", id="no-guard", slip=True)
def no_guard_in_numpy(error: float) -> float:
    return float(0.5 * (np.log(1 - error) - np.log(error)))


@mistake("4.1", slip=True)
def guard_out_of_range(error: float) -> float:
    """Error 0 is handled, but not as a guard from 1e-16 to 1e-4 would handle it."""
    return stump_weight(max(error, 0.01))


@mistake("4.1")
def half_dropped(error: float) -> float:
    """Alpha is twice what it should be. Some books leave out a factor that we keep."""
    return 2 * stump_weight(error)


@mistake("4.1")
def wrong_log_base(error: float) -> float:
    """Alpha is off by the factor that a logarithm to base 2 or 10 gives. Ours is natural."""
    return stump_weight(error) / math.log(2)


@mistake("4.1", id="wrong-log-base")
def log_base_ten(error: float) -> float:
    return stump_weight(error) / math.log(10)


@mistake("4.1")
def ratio_upside_down(error: float) -> float:
    """A good stump gets a negative weight, as it does when the ratio is upside down."""
    return -stump_weight(error)


@mistake("4.1", slip=True)
def never_negative(error: float) -> float:
    """A stump that is worse than chance gets no negative weight, though the formula gives one."""
    return abs(stump_weight(error))


@mistake("4.1", id="never-negative", slip=True)
def zero_above_half(error: float) -> float:
    return max(stump_weight(error), 0)


@mistake("4.2")
def not_normalised(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """The new weights are in the right proportions, but they do not sum to 1."""
    return np.asarray(w * np.exp(-alpha * y * predictions))


@mistake("4.2", id="not-normalised")
def divided_by_old_sum(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    return not_normalised(w, alpha, y, predictions) / float(w.sum())


@mistake("4.2")
def update_sign_flipped(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """The rows that are right gain weight. It is the wrong ones that should."""
    return reweight(w, -alpha, y, predictions)


@mistake("4.2", slip=True)
def weights_changed_in_place(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """The caller's array is changed, as it is by an operator such as *=."""
    w *= np.exp(-alpha * y * predictions)
    return w / float(w.sum())


@mistake("4.2")
def only_errors_reweighted(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """The wrong rows gain on the right ones by exp(alpha), and not by exp(2 alpha), as when only
    one group is scaled.
    """
    return reweight(w, alpha / 2, y, predictions)


@mistake("4.2")
def old_weights_dropped(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """The old weights play no part in the new ones."""
    return reweight(np.ones(len(w)), alpha, y, predictions)


def _boost(
    X: Array,
    y: Array,
    rounds: int,
    *,
    search_weights: Callable[[Array], Array] = lambda w: w,
    weigh: Callable[[float, Array], float] = lambda error, w: stump_weight(error),
    update: Callable[[Array, float, Array, Array, Array], Array] | None = None,
    stop: Callable[[Array], bool] = lambda scores: False,
) -> Ensemble:
    """AdaBoost with a switch for each step that goes wrong."""
    w, scores = np.full(len(y), 1 / len(y)), np.zeros(len(y))
    stumps, alphas = [], []
    for _ in range(rounds):
        stump, _ = best_stump_fast(X, y, search_weights(w))
        votes = stump_predict(stump, X)
        alpha = weigh(min(float(w @ (votes != y)), 1 - 1e-9), w)
        stumps.append(stump)
        alphas.append(alpha)
        scores = scores + alpha * votes
        if stop(scores):
            break
        w = update(w, alpha, y, votes, scores) if update else reweight(w, alpha, y, votes)
    return Ensemble(stumps, np.array(alphas))


@mistake("4.3")
def weights_never_reach_search(X: Array, y: Array, rounds: int) -> Ensemble:
    """Every round picks the same stump, because the search never sees the new weights."""
    return _boost(X, y, rounds, search_weights=lambda w: np.full(len(w), 1 / len(w)))


@mistake("4.3", id="weights-never-reach-search")
def new_weights_discarded(X: Array, y: Array, rounds: int) -> Ensemble:
    return _boost(X, y, rounds, update=lambda w, *_: w)


@mistake("4.3")
def reweights_by_ensemble(X: Array, y: Array, rounds: int) -> Ensemble:
    """The update uses the whole ensemble's vote, where it needs this round's stump alone."""
    return _boost(X, y, rounds, update=lambda w, a, y, _, f: reweight(w, a, y, np.sign(f)))


@mistake("4.3")
def weights_restart(X: Array, y: Array, rounds: int) -> Ensemble:
    """Each update starts again from uniform weights, so earlier rounds are forgotten."""
    return _boost(X, y, rounds, update=lambda w, a, y, h, _: reweight(np.ones(len(w)), a, y, h))


@mistake("4.3")
def weights_drift(X: Array, y: Array, rounds: int) -> Ensemble:
    """The weights stop summing to 1 after the first round, so later errors are not rates."""
    return _boost(X, y, rounds, update=lambda w, a, y, h, _: not_normalised(w, a, y, h))


@mistake("4.3")
def alpha_from_last_candidate(X: Array, y: Array, rounds: int) -> Ensemble:
    """The first stump is a best one, but its alpha is not the one that its own error gives."""
    last = stump_predict(Stump(X.shape[1] - 1, X[:, -1].max(), -1), X) != y
    return _boost(X, y, rounds, weigh=lambda _, w: stump_weight(min(float(w @ last), 0.999)))


@mistake("4.3")
def alphas_doubled(X: Array, y: Array, rounds: int) -> Ensemble:
    """The alphas are twice ours, as in the form of AdaBoost that leaves out the factor 1/2."""
    stumps, alphas = adaboost(X, y, rounds)
    return Ensemble(stumps, 2 * alphas)


@mistake("4.3")
def one_stump_reused(X: Array, y: Array, rounds: int) -> Ensemble:
    """Every entry of the list is the last stump: one object is changed and appended each round."""
    stumps, alphas = adaboost(X, y, rounds)
    return Ensemble([stumps[-1]] * len(stumps), alphas)


@mistake("4.3")
def one_round_short(X: Array, y: Array, rounds: int) -> Ensemble:
    """The ensemble has one stump too few."""
    return adaboost(X, y, rounds - 1)


_STUMPS: list[Stump] = []
_ALPHAS: list[float] = []


@mistake("4.3")
def state_kept_between_calls(X: Array, y: Array, rounds: int) -> Ensemble:
    """There are more stumps than rounds, as when a global list or a default argument keeps those of
    an earlier call.
    """
    stumps, alphas = adaboost(X, y, rounds)
    _STUMPS.extend(stumps)
    _ALPHAS.extend(alphas)
    return Ensemble(_STUMPS, np.array(_ALPHAS))


@mistake("4.3", slip=True)
def stops_when_ensemble_is_right(X: Array, y: Array, rounds: int) -> Ensemble:
    """It stops once the ensemble gets every row right. Later rounds still widen the margins."""
    return _boost(X, y, rounds, stop=lambda scores: bool((y * scores > 0).all()))


@mistake("4.4")
def alphas_ignored(ensemble: Ensemble, X: Array) -> Array:
    """Every stump has an equal vote. Each should count as much as its alpha."""
    return staged_scores(Ensemble(ensemble.stumps, np.ones(len(ensemble.stumps))), X)


@mistake("4.4")
def not_cumulative(ensemble: Ensemble, X: Array) -> Array:
    """Row t holds round t's vote alone, and should hold the sum of the votes so far."""
    return np.diff(staged_scores(ensemble, X), axis=0, prepend=0)


@mistake("4.4")
def signs_for_scores(ensemble: Ensemble, X: Array) -> Array:
    """These are labels: the signs of the scores, and not the scores themselves."""
    return np.where(staged_scores(ensemble, X) >= 0, 1, -1)


@mistake("4.4")
def one_row_reused(ensemble: Ensemble, X: Array) -> Array:
    """Every row is the final score: one array is changed in place and appended each round."""
    return np.tile(staged_scores(ensemble, X)[-1], (len(ensemble.stumps), 1))


@mistake("4.4")
def stages_transposed(ensemble: Ensemble, X: Array) -> Array:
    """The result is transposed: it should have a row for each round."""
    return staged_scores(ensemble, X).T


@mistake("4.5")
def mean_loss(scores: Array, y: Array) -> tuple[Array, Array]:
    """The loss is a mean over the rows. It must be a sum to bound the number of errors."""
    loss, errors = loss_curves(scores, y)
    return loss / len(y), errors


@mistake("4.5")
def error_rate_for_count(scores: Array, y: Array) -> tuple[Array, Array]:
    """The errors are rates, and should be numbers of rows."""
    loss, errors = loss_curves(scores, y)
    return loss, errors / len(y)


@mistake("4.5")
def loss_of_the_sign(scores: Array, y: Array) -> tuple[Array, Array]:
    """The loss is computed from the predicted labels, where it needs the scores."""
    return loss_curves(np.sign(scores), y)


@mistake("4.5", slip=True)
def zero_score_miscounted(scores: Array, y: Array) -> tuple[Array, Array]:
    """A score of exactly 0 is miscounted. It predicts +1, which is right for one class alone."""
    return loss_curves(scores, y)[0], (y * scores <= 0).sum(axis=1)


@mistake("4.5", id="zero-score-miscounted", slip=True)
def zero_score_always_right(scores: Array, y: Array) -> tuple[Array, Array]:
    return loss_curves(scores, y)[0], (y * scores < 0).sum(axis=1)


@mistake("4.5", id="zero-score-miscounted", slip=True)
def zero_score_means_minus(scores: Array, y: Array) -> tuple[Array, Array]:
    return loss_curves(scores, y)[0], ((scores > 0) != (y > 0)).sum(axis=1)


@mistake("4.6")
def factor_two_dropped(scores: Array) -> Array:
    """This is the plain logistic function. AdaBoost's score is half the log-odds."""
    return posterior(scores / 2)


@mistake("4.6", slip=True)
def overflow_to_nan(scores: Array) -> Array:
    """For a huge score both parts of your fraction overflow, and inf / inf is NaN."""
    return np.asarray(np.exp(2 * scores) / (1 + np.exp(2 * scores)))


@mistake("4.6", id="overflow-to-nan", slip=True)
def overflow_on_both_sides(scores: Array) -> Array:
    return np.asarray(np.exp(scores) / (np.exp(scores) + np.exp(-scores)))


@mistake("4.6")
def other_class_probability(scores: Array) -> Array:
    """This is the probability of class -1."""
    return posterior(-scores)
