from headerlint.cxx.conditions import Value, macros_in
from headerlint.cxx.conditions import evaluate_partly as evaluate

__all__ = ["Value", "evaluate", "macros_in"]
