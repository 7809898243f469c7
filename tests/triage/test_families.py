import pytest

from headerlint.checks.evidence import Group, Observation, Weighed
from headerlint.triage.groups.families import join_families


def sizes(paths, subjects="xxxxx"):
    seen = (
        Observation(rule="macro-leak", path=path, subject=subject, message="")
        for path, subject in zip(paths.split(), subjects, strict=False)
    )
    groups = [Group((Weighed(each, 0),)) for each in seen]
    joined = join_families(groups, lambda each: each.subject, lambda each: each.path)
    return [len(group.members) for group in joined]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("add_ops.h mul_ops.h", [1, 1]),
        ("add_ops.h mul_ops.h div_ops.h other.h", [3, 1]),
        ("a/add_ops.h a/mul_ops.h b/div_ops.h", [1, 1, 1]),
        ("a.h b.h c.h d.h", [1, 1, 1, 1]),
        ("a.h b.h c.h d.h e.h", [5]),
    ],
)
def test_three_patterned_siblings_or_any_five_are_a_family(paths, expected):
    assert sizes(paths) == expected


def test_a_family_has_one_fault():
    assert sizes("op1.h op2.h op3.h", "xxy") == [1, 1, 1]
