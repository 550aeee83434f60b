"""Searches and operators that their caller advances step by step."""
