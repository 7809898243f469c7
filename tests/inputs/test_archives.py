import errno
import io
import os
import random
import stat
import tarfile
import tempfile
import zipfile

import pytest

from headerlint.errors import TargetError
from headerlint.inputs import archives, members, open_target

WHEEL = "acme-1.0-cp311-cp311-manylinux_2_17_aarch64.manylinux2014_aarch64.whl"
NOISE = random.Random(0).randbytes(4000).hex()
PREFIX = {"top/include/acme/a.h": f"// {NOISE}", "top/include/acme/b.h": "", "top/lib/liba.so": ""}


class Link(str):
    pass


class HardLink(str):
    pass


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Whatever a test does, nothing may be left in the scratch folder or appear beside it."""
    folder = tmp_path / "outer" / "scratch"
    folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert list(folder.parent.rglob("*")) == [folder]


@pytest.fixture
def pack(tmp_path):
    def write(name, files):
        path = tmp_path / name
        if ".tar" in name:
            kind = name.partition(".tar")[2].lstrip(".")
            with tarfile.open(path, f"w:{kind.replace('zst', '')}") as archive:
                for member, content in files.items():
                    info, data = tarfile.TarInfo(member), content.encode()
                    if isinstance(content, Link | HardLink):
                        info.type = tarfile.SYMTYPE if type(content) is Link else tarfile.LNKTYPE
                        info.linkname, data = content, b""
                    info.size = len(data)
                    archive.addfile(info, io.BytesIO(data))
            if kind == "zst":
                path.write_bytes(archives.zstd.compress(path.read_bytes()))
            return path
        with zipfile.ZipFile(path, "w") as archive:
            for member, content in files.items():
                info = zipfile.ZipInfo(member)
                info.external_attr = (stat.S_IFLNK if type(content) is Link else 0o644) << 16
                archive.writestr(info, content, zipfile.ZIP_DEFLATED)
        return path

    return write


def refusal(path):
    with pytest.raises(TargetError) as raised, open_target(path):
        pass
    return raised.value.message


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst"])
def test_a_packed_prefix_reads_as_the_prefix(pack, kind):
    files = {**PREFIX, "top/lib/liba.so.1": Link("liba.so")}
    with open_target(pack(f"acme.{kind}", files)) as target:
        assert target.name == f"acme.{kind}"
        assert target.headers == ("acme/a.h", "acme/b.h")
        assert target.files["acme/a.h"].read_text() == f"// {NOISE}"
        assert list(target.libraries) == ["lib/liba.so", "lib/liba.so.1"]
        assert target.temporary


def test_a_wheel_with_several_roots(pack):
    files = {
        "acme/include/acme/a.h": "",
        "acme/plugin/include/plugin/p.h": "",
        "acme-1.0.data/headers/extra.h": "",
        "acme/tests/include/fixture.h": "",
        "acme.libs/libz-ab12.so.1": "x" * (2 << 20),
    }
    with open_target(pack(WHEEL, files)) as target:
        assert target.headers == ("acme/a.h", "extra.h", "plugin/p.h")
        assert target.platform_tags == ("manylinux_2_17_aarch64", "manylinux2014_aarch64")
        assert target.libraries["acme.libs/libz-ab12.so.1"].stat().st_size == 2 << 20


def test_data_headers_may_be_included_through_the_distributions_name(pack):
    files = {"acme-1.0.data/headers/a.h": "#include <acme/b.h>", "acme-1.0.data/headers/b.h": ""}
    with open_target(pack(WHEEL, files)) as target:
        assert target.headers == ("acme/a.h", "acme/b.h")


def test_a_header_that_an_earlier_root_hides_is_named(pack):
    files = {"a/include/x.h": "int a;", "b/include/x.h": "int b;", "c/include/x.h": "int a;"}
    with open_target(pack("acme-1-py3-none-any.whl", files)) as target:
        assert target.platform_tags == ()
        assert [notice.message.rpartition(": ")[2] for notice in target.notices] == ["x.h."]


def test_only_what_is_needed_is_unpacked(pack):
    files = {**PREFIX, "top/run.py": "", "top/bin/tool": "\x7fELF\0", "top/include/ops.def": ""}
    with open_target(pack("a.zip", files), libraries=False) as target:
        unpacked = {path.name for path in target.folder.rglob("*") if path.is_file()}
    assert unpacked == {"a.h", "b.h", "ops.def"}


def test_windows_separators_and_hard_links(pack):
    with open_target(pack("a.zip", {"include\\acme\\a.h": ""})) as target:
        assert target.headers == ("acme/a.h",)
    files = {"./include/a.h": "int a;", "./include/b.h": HardLink("./include/a.h")}
    with open_target(pack("a.tar", files)) as target:
        assert target.files["b.h"].read_text() == "int a;"


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
@pytest.mark.parametrize(
    "bad",
    [
        {"../escaped.h": ""},
        {"top/../../escaped.py": ""},
        {"..\\escaped.h": ""},
        {"C:/escaped.h": ""},
        {"top/link": Link("../.."), "top/link/escaped.h": ""},
        {"top/up": Link(".."), "top/further": Link("up/..")},
    ],
)
def test_members_that_point_outside_are_refused(pack, kind, bad):
    assert "points outside" in refusal(pack(f"a.{kind}", {**PREFIX, **bad}))


def test_absolute_members_and_links_are_refused(pack, scratch):
    outside = str(scratch.parent / "escaped.h")
    for bad in ({outside: ""}, {"top/x.h": Link(outside)}, {"top/x.h": HardLink(outside)}):
        assert "points outside" in refusal(pack("a.tar", {**PREFIX, **bad}))


def test_a_name_that_is_both_file_and_folder_is_refused(pack):
    assert "two kinds of file" in refusal(pack("a.zip", {"include/a": "", "include/a/b.h": ""}))
    assert "two kinds of file" in refusal(
        pack("a.tar", {"include/a/b.h": "", "include": Link(".")})
    )


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst"])
def test_an_archive_cut_anywhere_is_refused(pack, kind):
    path = pack(f"a.{kind}", PREFIX)
    whole = path.read_bytes()
    if kind == "tar":
        cuts = range(512, len(whole.rstrip(b"\0")) + 1, 512)
    else:
        cuts = (20, len(whole) // 2, len(whole) - 30, len(whole) - 1)
    for cut in cuts:
        path.write_bytes(whole[:cut])
        assert "truncated or damaged" in refusal(path)


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_a_flipped_bit_is_refused(pack, kind):
    path = pack(f"a.{kind}", PREFIX)
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 1
    path.write_bytes(data)
    assert "truncated or damaged" in refusal(path)


@pytest.mark.parametrize("content", [b"", b"<!DOCTYPE html>404", b"\x7fELF" + bytes(600)])
def test_a_file_that_is_no_archive(tmp_path, content):
    (tmp_path / WHEEL).write_bytes(content)
    assert "not an archive" in refusal(tmp_path / WHEEL)


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_MEMBERS", "more than 2 members"),
        ("MAX_TOTAL_BYTES", "unpacked size"),
        ("MAX_HEADER_BYTES", "size of 'top/include/acme/a.h'"),
        ("MAX_TOTAL_HEADER_BYTES", "headers' size"),
    ],
)
def test_limits(pack, monkeypatch, kind, limit, cause):
    monkeypatch.setattr(members, limit, 2)
    assert cause in refusal(pack(f"a.{kind}", PREFIX))


def test_a_library_that_is_all_padding_is_refused(pack, monkeypatch):
    monkeypatch.setattr(members, "MAX_HEADER_BYTES", 1 << 16)
    assert "times its size" in refusal(pack("a.zip", {**PREFIX, "top/lib/b.so": "\0" * (1 << 20)}))


def test_a_full_disk(pack, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = pack("a.tar", PREFIX)
    monkeypatch.setattr(members, "open", full, raising=False)
    assert "No space is left" in refusal(path)


def test_scratch_goes_on_an_interrupt(pack, scratch):
    with pytest.raises(KeyboardInterrupt), open_target(pack("a.zip", PREFIX)):
        assert any(scratch.iterdir())
        raise KeyboardInterrupt


def test_a_wheel_is_laid_out_as_pip_installs_it(pack):
    files = ["acme/include/a.h", "acme-1.0.data/purelib/acme/include/b.h"]
    files += ["acme-1.0.data/platlib/acme/liba.so", "acme-1.0.data/data/lib/libb.so"]
    with open_target(pack(WHEEL, dict.fromkeys(files, "x"))) as target:
        assert target.headers == ("a.h", "b.h")
        assert set(target.libraries) == {"acme/liba.so", "../../../lib/libb.so"}
        assert all(file.is_file() for file in target.libraries.values())


@pytest.fixture
def debian(pack, tmp_path):
    def write(files, control="Architecture: arm64\nDepends: libc6,\n libfmt-dev (>= 9) | b:any\n"):
        parts = {
            "debian-binary": b"2.0\n",
            "control.tar.gz": pack("control.tar.gz", {"./control": control}).read_bytes(),
            "data.tar.zst": pack("data.tar.zst", files).read_bytes(),
        }
        content = b"!<arch>\n"
        for name, data in parts.items():
            head = f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
            content += head.encode() + data + b"\n" * (len(data) % 2)
        (tmp_path / "acme.deb").write_bytes(content)
        return tmp_path / "acme.deb"

    return write


def test_a_debian_package(debian):
    files = {"./usr/include/a.h": "", "./lib/liba.so.1": "x"}
    with open_target(debian({**files, "./usr/lib/liba.so": Link("/lib/liba.so.1")})) as target:
        assert (target.headers, target.kind, target.built_for) == (
            ("a.h",),
            "system",
            "linux_arm64",
        )
        assert target.libraries["usr/lib/liba.so"].read_text() == "x"
        needs = [(need.name, need.private, need.place.line) for need in target.dependencies]
        assert needs == [("libc6", True, 2), ("libfmt-dev", False, 3), ("b", True, 3)]


@pytest.mark.parametrize("kept", [30, 80, 300, -40])
def test_a_truncated_debian_package_is_refused(debian, kept):
    path = debian({"./usr/include/a.h": NOISE})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(TargetError, match="truncated or damaged"), open_target(path):
        pass


def test_a_debian_package_is_held_to_the_limits(debian, monkeypatch):
    with pytest.raises(TargetError, match="unsafe"), open_target(debian({"../a.h": ""})):
        pass
    monkeypatch.setattr(members, "MAX_MEMBERS", 2)
    with pytest.raises(TargetError, match="too large"), open_target(debian(PREFIX)):
        pass


@pytest.mark.parametrize("suffix", [".conda", ".tar.bz2"])
def test_a_conda_package(pack, tmp_path, suffix):
    index = '{"name": "acme", "subdir": "osx-arm64", "depends": ["__osx >=11", "fmt >=9,<10"]}'
    info = {"info/index.json": index, "info/test/probe.h": ""}
    flags = "Name: a\nDescription: a\nVersion: 1\n"
    flags += "Cflags: -I/opt/anaconda1anaconda2anaconda3/include/acme"
    files = {"include/acme/a.h": "", "lib/pkgconfig/acme.pc": flags}
    path = pack("acme-1-0.tar.bz2", info | files)
    if suffix == ".conda":
        with zipfile.ZipFile(path := tmp_path / "acme-1-0.conda", "w") as archive:
            for name, part in {
                "info-acme-1-0.tar.zst": info,
                "pkg-acme-1-0.tar.zst": files,
            }.items():
                archive.write(pack(name, part), name)
    with open_target(path) as target:
        assert (target.headers, target.kind) == (("acme/a.h",), "conda")
        assert [root.name for root in target.roots] == ["include", "acme"]
        assert [need.name for need in target.dependencies] == ["fmt"]
        assert (target.built_for, target.notices, target.package_faults) == ("macosx_arm64", (), ())


def test_deep_folders_and_huge_names_are_refused(pack, tmp_path):
    with (
        pytest.raises(TargetError, match="nested more than 100 deep"),
        open_target(pack("deep.tar.gz", {"d/" * 900 + "a.h": ""})),
    ):
        pass
    with (
        pytest.raises(TargetError, match="longer than 1 MiB"),
        open_target(pack("long.tar.gz", {"a" * (2 << 20): ""})),
    ):
        pass


@pytest.mark.parametrize(
    "text",
    [
        'static_assert(false,\n#include "{}"\n);',
        '#define FILE "{}"\nstatic_assert(false,\n#include FILE\n);',
        'static_assert(false,\n#include "../../../../../../../../../../..{}"\n);',
        '#ifndef __clang__\nstatic_assert(false,\n#include "{}"\n);\n#endif\nint a();',
    ],
)
def test_no_text_of_an_outside_file_enters_a_report(pack, tmp_path, cli, text):
    (secret := tmp_path / "secret").write_text('"MARKER"')
    archive = pack("a.zip", {"include/a/a.h": text.format(secret)})
    options = ["--compiler", "g++"] if "__clang__" in text else []
    result = cli(archive, *options, "--format", "json")
    assert result.exit_code == (3 if options else 1)
    assert "MARKER" not in result.stdout + result.stderr


@pytest.mark.parametrize(("name", "code"), [('"data.inc"', 0), ('"/etc/hosts"', 2), ("FILE", 2)])
def test_an_archive_may_embed_only_its_own_files(pack, cli, name, code):
    text = f"#pragma once\nconst char data[] = {{\n#em\\\nbed {name}\n}};\n"
    assert cli(pack("a.zip", {"include/a.h": text, "include/data.inc": "x"})).exit_code == code
