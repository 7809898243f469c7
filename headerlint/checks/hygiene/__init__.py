"""The faults that only show in the user's build: one file a rule."""
