import pytest

from headerlint.cxx.conditions import evaluate_partly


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
        ("010 == 8", 1),
        ("OFF + 0x10 > 15", 1),
        ("-1 < 0u", 0),
        ("OTHER || !OFF", 1),
        ("OTHER ? 1 : 0", None),
        ("OFF ? OTHER : 0", 0),
        ("OFF && AT_LEAST(VERSION(1, 2))", 0),
    ],
)
def test_only_known_macros_decide(expression: str, value: int | None) -> None:
    assert evaluate_partly(expression, {"OFF": 0, "<off.h>": 0}.get) == value
