from pathlib import Path

import pytest

from headerlint.cli.reporting import Output, plan_outputs
from headerlint.errors import SettingsError


@pytest.mark.parametrize(
    ("formats", "files", "expected"),
    [
        ([], [], {"text": None}),
        ([], ["a.txt"], {"text": "a.txt"}),
        ([], ["a.SARIF", "b.html"], {"sarif": "a.SARIF", "html": "b.html"}),
        (["json"], ["-"], {"json": None}),
        (["text"], ["a.json"], {"text": "a.json"}),
        (["json", "junit"], ["a", "b"], {"json": "a", "junit": "b"}),
        (["github,json"], ["a"], {"github": None, "json": "a"}),
        (["sarif", "json"], ["a"], {"sarif": "a", "json": None}),
        (["html=a=b,c", "text", "github"], [], {"html": "a=b,c", "text": None, "github": None}),
    ],
)
def test_formats_meet_their_files(formats, files, expected):
    outputs = {Output(name, file and Path(file)) for name, file in expected.items()}
    assert set(plan_outputs(formats, files)) == outputs


@pytest.mark.parametrize(
    ("formats", "files"),
    [(["json"], ["a", "b"]), (["json", "text"], []), (["json=a", "html=./a"], [])],
)
def test_no_report_may_spoil_another(formats, files):
    with pytest.raises(SettingsError):
        plan_outputs(formats, files)
