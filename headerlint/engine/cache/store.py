"""The result cache: one SQLite file. Whatever goes wrong with it only costs time."""

import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from headerlint.errors import SettingsError

T = TypeVar("T")

_log = logging.getLogger(__name__)
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used REAL, size INTEGER, value BLOB);
"""
_FILE = "results.sqlite"
_LOCK_WAIT_SECONDS = 30
_KEYS_PER_QUERY = 500
_ROW_OVERHEAD = 150
# Noting every use would make each read a write.
_USE_PRECISION_SECONDS = 3600
_BINARY, _TEXT = b"m", b"j"


class Cache:
    """Safe for several threads, and for several runs at once."""

    def __init__(self, folder: Path | None, limit_mb: int = 1024, *, enabled: bool = True) -> None:
        found = folder or _default_folder()
        self.folder = found or Path(os.devnull)
        self.enabled = enabled and found is not None
        self._limit = limit_mb << 20
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._written = False

    def get(self, key: str, kind: type[T]) -> T | None:
        return self.get_many([key], kind).get(key)

    def get_many(self, keys: Iterable[str], kind: type[T]) -> dict[str, T]:
        """The entries that are there and whole."""
        wanted = list(keys)
        decoder = msgspec.msgpack.Decoder(kind)
        found = {}
        for start in range(0, len(wanted), _KEYS_PER_QUERY):
            for key, blob in self._fetch(wanted[start : start + _KEYS_PER_QUERY]):
                with suppress(zlib.error, msgspec.MsgspecError, TypeError, ValueError):
                    found[key] = _decode(key, blob, decoder)
        return found

    def put(self, key: str, value: object) -> None:
        self.put_many({key: value})

    def put_many(self, values: Mapping[str, object]) -> None:
        if not self.enabled or not values:
            return
        blobs = ((key, _encode(key, value)) for key, value in values.items())
        rows = [(key, time.time(), len(blob) + _ROW_OVERHEAD, blob) for key, blob in blobs]
        self._use(lambda db: db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows))
        self._written = True

    def keys(self, prefix: str) -> list[str]:
        """The keys with this prefix, the most recently used first."""
        query = "SELECT key FROM entries WHERE key >= ? AND key < ? ORDER BY used DESC"
        rows = self._use(lambda db: db.execute(query, (prefix, prefix + "\x7f")).fetchall())
        return [key for (key,) in rows or ()]

    def entries(self) -> int:
        if not (self.folder / _FILE).exists():
            return 0
        return self._use(lambda db: db.execute("SELECT count(*) FROM entries").fetchone()[0]) or 0

    def size(self) -> int:
        """The bytes that the cache takes on disk."""
        return sum(path.stat().st_size for path in self._files())

    def clear(self) -> None:
        """Empties the cache. It removes our own files only: the folder may hold others."""
        self.close()
        try:
            for path in self._files():
                path.unlink()
        except OSError as error:
            message = f"cannot clear the cache in {self.folder}: {error.strerror}"
            raise SettingsError(message, "Check the folder's permissions.") from error

    def close(self) -> None:
        """Drops the entries that were used longest ago, down to the size limit."""
        if self._written:
            self._use(self._trim)
        with self._lock:
            self._disconnect()

    def _trim(self, database: sqlite3.Connection) -> None:
        kept = (
            "SELECT rowid AS id, sum(size) OVER (ORDER BY used DESC, rowid) AS total FROM entries"
        )
        query = f"DELETE FROM entries WHERE rowid IN (SELECT id FROM ({kept}) WHERE total > ?)"
        # Pages are never quite full, so the file is larger than what it holds.
        room = self._limit * 3 // 4
        if (database.execute("SELECT sum(size) FROM entries").fetchone()[0] or 0) > room:
            database.execute(query, (room,))

    def _fetch(self, keys: list[str]) -> list[tuple[str, bytes]]:
        marks = ",".join("?" * len(keys))
        query = f"SELECT key, value, used FROM entries WHERE key IN ({marks})"
        rows = self._use(lambda db: db.execute(query, keys).fetchall()) or []
        now = time.time()
        stale = now - _USE_PRECISION_SECONDS
        if any(not isinstance(used, float) or used < stale for _, _, used in rows):
            touch = f"UPDATE entries SET used = ? WHERE key IN ({marks})"
            self._use(lambda db: db.execute(touch, (now, *keys)))
        return [(key, blob) for key, blob, _ in rows]

    def _use(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        """Runs one transaction. A damaged file is replaced; any other trouble ends the caching."""
        with self._lock:
            for may_rebuild in (True, False):
                if not self.enabled:
                    break
                try:
                    with self._connect() as database:
                        return action(database)
                except (sqlite3.Error, OSError, UnicodeError) as error:
                    self._disconnect()
                    if may_rebuild and _is_damage(error):
                        with suppress(OSError):
                            for path in self._files():
                                path.unlink()
                    else:
                        self.enabled = False
                        _log.warning("going on without the cache in %s: %s", self.folder, error)
        return None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            import filelock

            self.folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                self.folder / _FILE, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False
            )
            # SQLite does not wait for another run that is choosing the journal mode.
            with filelock.FileLock(self.folder / f"{_FILE}.lock", timeout=_LOCK_WAIT_SECONDS):
                self._connection.executescript(_SCHEMA)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _files(self) -> list[Path]:
        return list(self.folder.glob(f"{_FILE}*"))


def _default_folder() -> Path | None:
    """The user's cache folder; None for a user with no home, as in many containers."""
    if named := os.environ.get("HEADERLINT_CACHE_DIR"):
        return Path(named)
    with suppress(RuntimeError):
        if (folder := platformdirs.user_cache_path("headerlint")).is_absolute():
            return folder
    return None


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    damage = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return not isinstance(error, OSError) and code in damage


def _encode(key: str, value: object) -> bytes:
    try:
        data = _BINARY + msgspec.msgpack.encode(value)
    except UnicodeEncodeError:
        # msgpack refuses the surrogates that stand for bytes which are not UTF-8.
        data = _TEXT + json.dumps(msgspec.to_builtins(value)).encode()
    # The stream's checksum shows a damaged value; the key in it, a value under the wrong key.
    return zlib.compress(key.encode() + data, 1)


def _decode(key: str, blob: bytes, decoder: "msgspec.msgpack.Decoder[Any]") -> Any:
    data = zlib.decompress(blob)
    if not data.startswith(key.encode()):
        raise ValueError(key)
    form, body = data[len(key) : len(key) + 1], memoryview(data)[len(key) + 1 :]
    if form == _BINARY:
        return decoder.decode(body)
    return msgspec.convert(json.loads(bytes(body)), decoder.type, str_keys=True)
