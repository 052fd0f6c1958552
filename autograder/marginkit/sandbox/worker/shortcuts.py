"""Quick ways through scikit-learn's input validation, which is most of the time of a small fit.

Each answers only for plain arrays that the library would accept as they are. Anything else goes to
the library's own function, so every result and every error is the same as without them.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

_UNSURE: Any = object()
_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64))
# The options of check_array that ask nothing more of a dense, finite array.
_IDLE_OPTIONS = {
    "accept_sparse", "accept_large_sparse", "ensure_all_finite", "allow_nd", "force_writeable",
    "estimator", "input_name",
}  # fmt: skip
# The values of its other options that a plain array meets as it is.
_MET = {
    "order": (None, "C"),
    "copy": (False,),
    "ensure_2d": (True, False),
    "ensure_min_samples": (0, 1),
    "ensure_min_features": (0, 1),
}
_SIMPLE_VALUES = (bool, int, float, str, type(None), np.float64, np.int64)


def install() -> None:
    """It does nothing for a function that is not loaded, or that this version lacks."""
    for name, shortcut in _SHORTCUTS.items():
        home, _, function = name.rpartition(".")
        if original := getattr(sys.modules.get(home), function, None):
            quick = _trying_first(shortcut, original)
            for module_name, module in list(sys.modules.items()):
                if module_name.startswith("sklearn") and vars(module).get(function) is original:
                    setattr(module, function, quick)
    if base := getattr(sys.modules.get("sklearn.base"), "BaseEstimator", None):
        _remember_parameter_names(base)
        _remember_valid_parameters(sys.modules["sklearn.base"])


def _trying_first(shortcut: Callable[..., Any], original: Callable[..., Any]) -> Callable[..., Any]:
    positional = shortcut.__code__.co_argcount - 1

    @functools.wraps(original)
    def quick(*args: Any, **options: Any) -> Any:
        result = shortcut(*args, options) if len(args) == positional else _UNSURE
        return original(*args, **options) if result is _UNSURE else result

    return quick


def _is_plain(array: Any) -> bool:
    if type(array) is not np.ndarray or array.dtype not in _NUMBERS or not array.size:
        return False
    if not array.flags.carray:  # in C's order, and writeable
        return False
    return array.dtype.kind == "i" or bool(np.isfinite(array).all())


def _check_array(array: Any, options: dict[str, Any]) -> Any:
    if not _is_plain(array):
        return _UNSURE
    for name in options.keys() - _IDLE_OPTIONS:
        met = (None, "numeric", array.dtype.type) if name == "dtype" else _MET.get(name, ())
        if id(options[name]) not in map(id, met):  # by identity, since a dtype can equal None
            return _UNSURE
    has_shape = array.ndim == 2 or (array.ndim == 1 and options.get("ensure_2d") is False)
    return array if has_shape else _UNSURE


def _check_X_y(X: Any, y: Any, options: dict[str, Any]) -> Any:
    if _check_array(X, options) is X and _is_plain(y) and y.shape == X.shape[:1]:
        return X, y
    return _UNSURE


def _column_or_1d(y: Any, options: dict[str, Any]) -> Any:
    return y if options.keys() <= {"warn"} and _is_plain(y) and y.ndim == 1 else _UNSURE


def _num_samples(array: Any, options: dict[str, Any]) -> Any:
    return len(array) if type(array) is np.ndarray and array.ndim else _UNSURE


def _check_classification_targets(y: Any, options: dict[str, Any]) -> Any:
    if not options and _is_plain(y) and y.ndim == 1 and set(y.tolist()) <= {-1, 0, 1}:
        return None
    return _UNSURE


def _compute_class_weight(class_weight: Any, options: dict[str, Any]) -> Any:
    if class_weight is None and options.keys() == {"classes", "y"}:
        classes, y = options["classes"], options["y"]
        are_plain = _is_plain(classes) and _is_plain(y) and classes.ndim == y.ndim == 1
        if are_plain and set(y.tolist()) <= set(classes.tolist()):
            return np.ones(len(classes))
    return _UNSURE


def _is_data_frame(value: Any, options: dict[str, Any]) -> Any:
    return False if type(value) is np.ndarray else _UNSURE


def _column_names(value: Any, options: dict[str, Any]) -> Any:
    return None if type(value) is np.ndarray else _UNSURE


def _remember_parameter_names(base: Any) -> None:
    if method := vars(base).get("_get_param_names"):
        names: Any = functools.cache(lambda kind, init: method.__func__(kind))
        base._get_param_names = classmethod(lambda kind: list(names(kind, kind.__init__)))


def _remember_valid_parameters(module: Any) -> None:
    """Most of an estimator's parameters have the same values in every fit."""
    if not (original := getattr(module, "validate_parameter_constraints", None)):
        return
    valid: dict[tuple[int, str, type, object], object] = {}  # each keeps its constraints alive

    def validate(constraints: Any, parameters: Any, caller_name: str) -> None:
        keys = {
            name: (id(constraints), name, type(value), value)
            for name, value in parameters.items()
            if type(value) in _SIMPLE_VALUES
        }
        new = {name: value for name, value in parameters.items() if keys.get(name) not in valid}
        if new:
            original(constraints, new, caller_name)
            valid.update(dict.fromkeys(keys.values(), constraints))

    module.validate_parameter_constraints = validate


_SHORTCUTS: dict[str, Callable[..., Any]] = {
    "sklearn.utils.validation.check_X_y": _check_X_y,
    "sklearn.utils.validation.column_or_1d": _column_or_1d,
    "sklearn.utils.validation._num_samples": _num_samples,
    "sklearn.utils.validation.check_array": _check_array,
    "sklearn.utils.validation._nw_into_df_or_series": _is_data_frame,
    "sklearn.utils.validation._get_feature_names": _column_names,
    "sklearn.utils.multiclass.check_classification_targets": _check_classification_targets,
    "sklearn.utils.class_weight.compute_class_weight": _compute_class_weight,
}
