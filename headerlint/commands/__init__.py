"""The jobs as Python functions: each opens a run, asks the checks, and returns a report."""
