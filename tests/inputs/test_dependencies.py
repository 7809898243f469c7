from pathlib import Path

import pytest

from headerlint.catalog.dependencies import missing_dependency
from headerlint.inputs import open_target
from headerlint.model.report import Place
from headerlint.model.target import Dependency, Target


def needing(root, name, **fields):
    needs = (Dependency(name=name, place=Place("acme.pc", 1)),)
    return Target(
        name="acme", folder=root, roots=(root,), files={}, headers=(), dependencies=needs, **fields
    )


@pytest.mark.parametrize(
    ("name", "written", "belongs"),
    [
        ("fmt", "fmt/core.h", True),
        ("libssl-dev", "openssl/ssl.h", True),
        ("ZLIB", "zlib.h", True),
        ("-lz", "zlib.h", True),
        ("absl_strings", "absl/strings/cord.h", True),
        ("Protobuf", "google/protobuf/message.h", True),
        ("Eigen3", "Eigen/Core", True),
        ("libxml-2.0", "libxml/tree.h", True),
        ("Qt6Core", "QString", True),
        ("libboost1.81-dev", "boost/config.hpp", True),
        ("fmt", "zlib.h", False),
        ("google-auth", "google/protobuf/message.h", False),
        ("libc6-dev", "c/api.h", False),
    ],
)
def test_an_include_belongs_to_the_dependency_of_its_name(name, written, belongs):
    assert bool(missing_dependency(needing(Path("none"), name), written)) is belongs


def test_a_file_missing_from_a_package_at_hand_is_no_missing_dependency(tree):
    root = tree({"acme/a.h": ""})
    assert not missing_dependency(needing(root, "acme-core"), "acme/gone.h")
    supplied = (needing(tree({"fmt/core.h": ""}, under="fmt"), "other"),)
    assert not missing_dependency(needing(root, "fmt", supplied=supplied), "fmt/gone.h")


@pytest.mark.parametrize(
    ("files", "inside", "kind"),
    [
        (["usr/include/acme/a.h"], "", "system"),
        (["usr/include/acme/a.h"], "usr/include/acme", "system"),
        (["usr/local/include/acme/a.h"], "usr/local", "prefix"),
        (["include/acme/a.h", "conda-meta/history"], "include", "conda"),
        (["acme/include/a.h", "acme-1.dist-info/WHEEL"], "", "wheel"),
    ],
)
def test_the_kind_of_tree(tree, files, inside, kind):
    with open_target(tree(dict.fromkeys(files, ""), under="top") / inside) as target:
        assert target.kind == kind
