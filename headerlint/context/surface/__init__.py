"""What each header is for: which ones users start from, may include, or never meet.

`roles` judges by names, settings and include lines, and so holds under every config. The
roles that only a failed compile shows come from `analysis/compile/verdicts.py`.
"""

from headerlint.context.surface.roles import Surface

__all__ = ["Surface"]
