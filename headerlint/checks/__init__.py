"""The rules. The page `rules/some-rule.md` pairs with the module `some_rule.py` here.

A module has `check(context)`, which returns findings. The page's `stage` decides which kind of
context it gets. It may also have `EXTRACT`, the facts that the main compile must take for it, and
`fix(context, findings)`, which proposes edits. A check is not pure: through its context it may
read source and ask for further compiles. `registry.py` finds and runs them.
"""
