"""Turns the rules' evidence into findings. Nothing else decides how much a fault counts.

`stage` takes all evidence through three steps: the named `excuses` that apply to it, the severity
that they leave it, and the `groups` that make one finding of each cause. `identity` then joins
what several configs show, and `severity` has the changes that settings and baselines ask for.
"""
