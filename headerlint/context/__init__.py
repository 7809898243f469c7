"""The open run, and what a rule is given to check it."""
