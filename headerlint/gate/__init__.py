"""Decides which findings fail a run: policy, baselines, and what changed between releases."""
