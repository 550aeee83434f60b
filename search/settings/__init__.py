"""Checking what callers give: the settings of strategies and operators, and other arguments."""
