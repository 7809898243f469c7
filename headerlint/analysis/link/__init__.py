"""The link rules: what headers promise and libraries need, against what is shipped."""
