"""From a table to a problem, for `sexpr fit` and the estimators."""
