"""Decides which findings fail a run: policy, baselines and diffs."""
