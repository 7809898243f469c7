"""What each header is for: which ones users start from, may include, or never meet.

`roles` judges by names, settings and include lines, and so holds under every config. The
roles that only a failed compile shows come from `checks/compile/verdicts.py`.
"""

from headerlint.context.surface.roles import Surface
from headerlint.context.surface.vocabulary import Sign

__all__ = ["Sign", "Surface"]
