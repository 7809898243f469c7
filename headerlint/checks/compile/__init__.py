"""The rules about headers that fail alone: each header's status, and the causes of each failure.

`diagnosis` turns one header's errors into causes, and `verdicts` sets backend headers and
fragments aside. `failures` hands the causes that are left to triage.
"""
