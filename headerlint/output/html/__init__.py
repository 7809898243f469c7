"""The HTML report: one file that needs no network.

Text from checked files reaches the page only as JSON, and the scripts set it only as text. The
page's content security policy allows nothing but our own script and style.
"""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

from headerlint.model.report import Report
from headerlint.output.escape import inert_json, visible
from headerlint.output.html.content import content
from headerlint.output.wording import outcome, title, totals

_FOLDER = Path(__file__).parent
_SCRIPTS = ("dom.js", "report.js", "treemap.js", "map.js", "findings.js", "matrix.js", "page.js")


def render_html(report: Report) -> str:
    style = _read("page.css")
    script = '"use strict";\n' + "\n".join(map(_read, _SCRIPTS))
    data = json.dumps(content(report), separators=(",", ":"))
    return Template(_read("page.html")).substitute(
        title=escape(visible(title(report))),
        outcome=outcome(report),
        outcome_class=outcome(report).lower(),
        totals=escape(totals(report)),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=inert_json(data).replace("<", "\\u003c").replace(">", "\\u003e"),
    )


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
