import os
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from headerlint.engine import session
from headerlint.engine.cache.store import Cache

FILES = {
    "lib/base.h": "#pragma once\nstruct Base {};\n",
    "lib/a.h": "#pragma once\n#include <lib/base.h>\nBase a();\n",
    "lib/b.h": "#pragma once\n#include <lib/base.h>\nBase b(Unknown);\n",
    "lib/c.h": "#pragma once\n#include <lib/base.h>\n#include <lib/absent.inc>\n",
    "lib/asks.h": "#if __has_include(<lib/extra.inc>)\n#error found\n#endif\n",
    "lib/near.h": '#include "lib/base.h"\nBase near();\n',
}


@pytest.fixture
def cached(record, tmp_path):
    def run(folder, **options):
        return record(folder, use_cache=True, cache_dir=tmp_path / "cache", **options)

    return run


@pytest.fixture
def warm(tree, cached, work):
    folder = tree(FILES)
    cached(folder)
    work.clear()
    return folder


def test_a_moved_tree_compiles_nothing(warm, cached, record, work, tmp_path):
    moved = shutil.move(warm, tmp_path / "else where")
    facts = cached(moved)
    assert work.compiled == []
    fresh = record(moved)
    assert (facts.outcomes, facts.preprocessed) == (fresh.outcomes, fresh.preprocessed)
    assert facts.graph.includes == fresh.graph.includes


def test_an_edit_costs_only_the_headers_that_read_it(warm, cached, work):
    status = (warm / "lib/a.h").stat()
    (warm / "lib/a.h").write_text(FILES["lib/a.h"].replace("Base a", "Bass a"))
    os.utime(warm / "lib/a.h", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cached(warm).outcomes["lib/a.h"].compiles is False
    assert set(work.compiled) == {"lib/a.h"}


@pytest.mark.parametrize(
    ("added", "header", "compiles"),
    [
        ("lib/absent.inc", "lib/c.h", True),
        ("lib/extra.inc", "lib/asks.h", False),
        ("lib/lib/base.h", "lib/near.h", False),
    ],
)
def test_a_file_that_was_looked_for_counts(added, header, compiles, warm, cached, tree):
    assert cached(warm).outcomes[header].compiles is not compiles
    tree({added: ""})
    assert cached(warm).outcomes[header].compiles is compiles


def test_flags_count(warm, cached):
    assert cached(warm, arguments=("-DUnknown=int",)).outcomes["lib/b.h"].compiles


def test_a_forced_include_counts(warm, cached, tree):
    for text, compiles in [("struct Unknown;", True), ("", False)]:
        tree({"forced.inc": text})
        facts = cached(warm, arguments=("-include", "forced.inc"))
        assert facts.outcomes["lib/b.h"].compiles is compiles


def test_exact_takes_nothing_from_the_fast_engine(warm, cached, work):
    cached(warm, exact=True)
    assert set(work.compiled) == set(FILES)


def test_damaged_entries_are_rebuilt(warm, cached, work, tmp_path):
    before = cached(warm).outcomes
    with sqlite3.connect(tmp_path / "cache/results.sqlite") as database:
        values = [value for (value,) in database.execute("SELECT value FROM entries")]
        for row, value in enumerate(values):
            damaged = value[:-9] if row % 2 else values[row - 1]
            database.execute("UPDATE entries SET value = ? WHERE value = ?", (damaged, value))
    database.close()
    assert cached(warm).outcomes == before
    assert work.compiled
    work.clear()
    cached(warm)
    assert work.compiled == []


def test_a_damaged_file_is_replaced(warm, cached, work, tmp_path):
    (tmp_path / "cache/results.sqlite").write_bytes(b"not a database" * 500)
    assert cached(warm).outcomes["lib/a.h"].compiles
    work.clear()
    cached(warm)
    assert work.compiled == []


def test_a_cache_that_cannot_be_written_only_warns(tree, record, tmp_path, caplog):
    (tmp_path / "file").touch()
    facts = record(tree(FILES), use_cache=True, cache_dir=tmp_path / "file/cache")
    assert facts.outcomes["lib/a.h"].compiles
    assert "without the cache" in caplog.text


def test_an_interrupted_run_resumes(tree, cached, record, work):
    files = {f"base{n}.h": f"#pragma once\nstruct B{n} {{}};\n" for n in range(3)}
    user = "#pragma once\n#include <base{0}.h>\nB{0} f();\n"
    files |= {f"user{n}.h": user.format(n % 3) for n in range(12)}
    folder = tree(files)

    def interrupt(*_):
        if len(work.shared) >= 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached(folder, progress=interrupt, jobs=1)
    first = work.compiled
    work.clear()
    resumed = cached(folder).outcomes
    assert work.compiled
    assert sorted(first + work.compiled) == sorted(files)
    assert resumed == record(folder, exact=True).outcomes


def test_two_runs_at_once(tree, cached, record):
    folder = tree(FILES)
    with ThreadPoolExecutor() as pool:
        one, two = pool.map(cached, [folder, folder])
    assert one.outcomes == two.outcomes == record(folder).outcomes


def test_the_size_limit_drops_the_oldest(tmp_path):
    cache = Cache(tmp_path, limit_mb=1)
    for number in range(30):
        cache.put(f"key{number}", os.urandom(100_000))
    cache.close()
    assert cache.size() <= 1 << 20
    assert cache.get("key29", bytes)
    assert cache.get("key0", bytes) is None


def test_text_that_is_not_utf8_survives(tmp_path):
    cache = Cache(tmp_path)
    value = (os.fsdecode(b"caf\xe9.h"), b"\xff")
    cache.put("key", value)
    assert cache.get("key", tuple[str, bytes]) == value


def test_clear_leaves_other_files(tmp_path):
    (tmp_path / "mine.txt").touch()
    cache = Cache(tmp_path)
    cache.put("key", 1)
    cache.clear()
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_a_lone_header_is_compiled_during_its_scan_and_only_once(
    tree, record, work, tmp_path, monkeypatch
):
    folder = tree({"h.h": "namespace n { Nothing f(); }\n"})
    cache = {"use_cache": True, "cache_dir": tmp_path / "cache"}
    scan = session.Scan

    def scan_after_the_compile_began(*arguments):
        deadline = time.monotonic() + 60
        while not work.plain and time.monotonic() < deadline:
            time.sleep(0.01)
        assert work.compiled == ["h.h"]
        return scan(*arguments)

    monkeypatch.setattr(session, "Scan", scan_after_the_compile_began)
    first = record(folder, **cache).outcomes
    assert first["h.h"].compiles is False
    assert record(folder, **cache).outcomes == first
    assert work.compiled == ["h.h"]
