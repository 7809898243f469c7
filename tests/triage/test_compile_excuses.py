import pytest

from headerlint.model.report import Severity

BROKEN = "#pragma once\nUnknown f();\n"
NEEDS_ZORK = "#pragma once\n#include <zork/zork.h>\n"
SOUND = {"a/a.h": "#pragma once\nint a();\n"}


@pytest.mark.parametrize(
    ("path", "text", "excuse"),
    [
        ("a/detail/b.h", BROKEN, "internal-folder"),
        ("a/b_internal.h", BROKEN, "internal-file-name"),
        ("a/third_party/b.h", BROKEN, "third-party-folder"),
        ("a/test/b.h", BROKEN, "test-support"),
        ("a/zork.h", NEEDS_ZORK, "named-after-dependency"),
        ("a/WrenZku.h", "#pragma once\n#include <ZK/zku.h>\n", "named-after-dependency"),
        ("a/types.h", "#pragma once\n#include <zork/types.h>\n", None),
        ("a/contrib/b.h", NEEDS_ZORK, "adaptor-word"),
        ("a/b.h", BROKEN, None),
    ],
)
def test_each_sign_of_a_header_that_users_do_not_get_has_its_name(check, path, text, excuse):
    (finding,) = check({**SOUND, path: text}).findings
    assert finding.excuse == excuse
    lowered = Severity.NOTE if excuse and excuse.endswith("folder") else Severity.WARNING
    assert finding.severity is (lowered if excuse else Severity.ERROR)


def test_the_weakest_sign_among_the_broken_headers_names_the_excuse(check):
    files = {"a/detail/b.h": BROKEN, "a/test/c.h": "#pragma once\n#include <a/detail/b.h>\n"}
    (finding,) = check({**SOUND, **files}).findings
    assert finding.excuse == "test-support"
    assert finding.remarks[0].endswith("only test support. If so, list them under `private`.")


def test_one_public_header_keeps_a_whole_group_from_being_excused(check):
    (finding,) = check({**SOUND, "a/detail/b.h": NEEDS_ZORK, "a/c.h": NEEDS_ZORK}).findings
    assert (finding.path, finding.excuse, finding.remarks) == ("a/c.h", None, ())
    assert finding.affected == ("a/c.h", "a/detail/b.h")


def test_headers_that_fail_through_their_umbrella_too_are_no_parts(check):
    files = {f"a/{name}.h": f"#pragma once\nUnknown_{name} {name}();\n" for name in "bcd"}
    files["a/a.h"] = "#pragma once\n" + "".join(f"#include <{path}>\n" for path in files)
    files["a/user.h"] = "#pragma once\n#include <a/b.h>\n"
    assert sorted(finding.path for finding in check(files).findings) == ["a/b.h", "a/c.h", "a/d.h"]
