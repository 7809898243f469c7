"""What the link rules share: the symbols that are needed, against those that are shipped."""
