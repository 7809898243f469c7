"""What several rules share: compile diagnosis, link analysis, findings and edits."""
