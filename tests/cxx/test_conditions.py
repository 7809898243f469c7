import pytest

from headerlint.cxx.partial_conditions import evaluate


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("defined(OFF)", 0),
        ("!defined OFF", 1),
        ("defined(OFF) || defined(OTHER)", None),
        ("defined(OTHER) && (OFF || 0)", 0),
        ("OFF >= 11000", 0),
        ("OFF < 11000L", 1),
        ("defined(OFF) && VERSION(1, 2) >= 3", 0),
        ("!(OTHER + 1 > 2)", None),
        ("__has_include(<off.h>)", 0),
        ("((", None),
    ],
)
def test_only_known_macros_decide(expression: str, value: int | None) -> None:
    assert evaluate(expression, {"OFF": 0, "<off.h>": 0}.get) == value
