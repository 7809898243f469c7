import json

import pytest

from headerlint.errors import TargetError
from headerlint.inputs import open_target

INFO = "acme_core-1.0.dist-info"
EXPLOSIVE = "raise SystemExit('imported')\n"


@pytest.fixture
def install(tree, monkeypatch):
    def write(files):
        record = "".join(f"{name},,\n" for name in files)
        site = tree({**files, f"{INFO}/RECORD": record}, "env/lib/python3.11/site-packages")
        monkeypatch.syspath_prepend(site)
        return site

    return write


def headers_of(package):
    with open_target(package=package) as target:
        return target.headers


def test_only_the_distributions_own_files_count(install):
    site = install({"ns/__init__.py": EXPLOSIVE, "ns/include/a.h": "", "ns/lib/liba.so": ""})
    (site / "ns/lib/libother.so").touch()
    with open_target(package="Acme.Core") as target:
        assert target.headers == ("a.h",)
        assert list(target.libraries) == ["ns/lib/liba.so"]


def test_headers_that_pip_put_outside_site_packages(install):
    install({"../../../include/site/python3.11/acme-core/a.h": ""})
    assert headers_of("acme-core") == ("a.h",)


def test_a_package_with_no_include_folder_leaves_its_neighbours_out(install):
    site = install({"acme/a.h": "#include <acme/b.h>\n", "acme/b.h": ""})
    (site / "other.h").touch()
    assert headers_of("acme-core") == ("acme/a.h", "acme/b.h")


@pytest.mark.parametrize("style", ["pth", "finder", "url"])
def test_editable_installs(install, tree, style):
    project = tree({"acme/__init__.py": EXPLOSIVE, "acme/include/a.h": ""}, "my project")
    origin = {"url": project.as_uri(), "dir_info": {"editable": True}}
    mapping = {"acme": str(project / "acme")}
    install(
        {
            "pth": {"acme.pth": f"import os\n{project}\n", f"{INFO}/top_level.txt": "acme\n"},
            "finder": {"__editable___acme_finder.py": f"MAPPING: dict = {mapping}\n{EXPLOSIVE}"},
            "url": {f"{INFO}/direct_url.json": json.dumps(origin)},
        }[style]
    )
    assert headers_of("acme-core") == ("a.h",)


def test_the_active_environment_is_searched(tree, monkeypatch, tmp_path):
    files = {"acme/include/a.h": "", f"{INFO}/RECORD": "acme/include/a.h,,\n"}
    tree(files, "env/lib/python3.12/site-packages")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    assert headers_of("acme-core") == ("a.h",)


def test_refusals(install):
    install({"acme/__init__.py": "", f"{INFO}/top_level.txt": "acme\n"})
    with pytest.raises(TargetError, match="holds no headers"):
        headers_of("acme-core")
    with pytest.raises(TargetError, match="not installed") as raised:
        headers_of("acme")
    assert raised.value.hint == "Did you mean 'acme-core'?"
