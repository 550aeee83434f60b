"""Regression for any problem with Float outputs: edited programs, tuned through the scorer."""
