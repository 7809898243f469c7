"""From what the compiler saw to each header's status, and to one finding for each root cause.

`diagnosis` turns one header's errors into causes, `verdicts` sets backend headers and fragments
aside, and `findings` gathers the causes that remain.
"""

from headerlint.analysis.compile.verdicts import Verdicts, judge, sdk_bound

__all__ = ["Verdicts", "judge", "sdk_bound"]
