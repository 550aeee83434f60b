"""A regressor and a classifier for scikit-learn, which search as `sexpr fit` does."""

from .fitting.estimators import SymbolicClassifier, SymbolicRegressor

__all__ = ["SymbolicClassifier", "SymbolicRegressor"]
