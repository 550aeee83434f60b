"""Python values and tables of cases, laid out in the memory that generated code reads."""
