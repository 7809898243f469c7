"""What each header is for: which ones users start from, may include, or never meet.

`roles` judges by names, settings and include lines, and so holds under every config. `excuses`
adds the roles that only a failed compile shows.
"""

from headerlint.analysis.surface.roles import Surface

__all__ = ["Surface"]
