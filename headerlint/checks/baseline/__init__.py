"""What a run shows only beside a baseline, or beside the run of an earlier release."""
