"""The store in PostgreSQL, which any number of servers can share."""

from __future__ import annotations

import atexit
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from passlens.errors import StoreError, UnavailableError
from passlens.store.database import FORMAT, Access, Connection, Database, Rows, upgrade

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict, make_conninfo
    from psycopg_pool import ConnectionPool
except ImportError:
    raise StoreError("a store in PostgreSQL needs its driver: pip install 'passlens[postgres]'") from None

_CONNECTIONS = 8
_WAIT_SECONDS = 5
_LOCK_KEY = int.from_bytes(b"passlens")
_LOCKS = {"write": "pg_advisory_xact_lock_shared", "delete": "pg_advisory_xact_lock"}
_DEFAULTS = {"connect_timeout": _WAIT_SECONDS, "tcp_user_timeout": 30_000, "application_name": "passlens"}
_TYPES = {
    "INTEGER PRIMARY KEY": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    "INTEGER": "BIGINT",
    "REAL": "DOUBLE PRECISION",
    "BLOB": "BYTEA",
    " WITHOUT ROWID": "",
}


class PostgreSQL(Database):
    def __init__(self, url: str, secrets: Mapping[str, str] | None = None) -> None:
        """`secrets` are for a database that is still empty; by default they are generated."""
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # Its message may quote the password.
            raise StoreError("the database's URL must look like postgresql://user:password@host/name") from None
        self._conninfo = make_conninfo("", **{**_DEFAULTS, **given, "client_encoding": "utf8"})  # type: ignore[arg-type]
        self.location = f"postgresql://{given.get('host', '')}/{given.get('dbname', '')}"
        # Not through the pool, which would hide why it cannot connect.
        try:
            with psycopg.connect(self._conninfo) as connection:
                self._upgrade(_Connection(connection), secrets)
        except psycopg.Error as error:
            raise self._unusable(error) from error

    @contextmanager
    def transaction(self, access: Access = "read") -> Iterator[Connection]:
        try:
            with _pool(self._conninfo, os.getpid()).connection() as connection:
                db = _Connection(connection)
                if access != "read":
                    # A server whose host died must not hold the lock for good.
                    db.execute("SET LOCAL idle_in_transaction_session_timeout = '60s'")
                    db.execute(f"SELECT {_LOCKS[access]}({_LOCK_KEY})")
                self._format(db)
                yield db
        except psycopg.errors.DiskFull as error:
            raise self._unusable(error) from error
        except (psycopg.OperationalError, psycopg.InterfaceError) as error:
            raise UnavailableError("The database does not answer. Try again in a moment.") from error
        except psycopg.Error as error:
            raise self._unusable(error) from error

    def size(self) -> int:
        with self.transaction() as db:
            return int(db.execute("SELECT pg_database_size(current_database())").fetchone()[0])

    def _format(self, db: Connection) -> int:
        return self.refuse_if_newer(db.execute("SELECT format FROM store").fetchone()[0])

    def _upgrade(self, db: Connection, secrets: Mapping[str, str] | None) -> None:
        def found() -> int:
            tables = "SELECT 1 FROM pg_tables WHERE tablename = 'store' AND schemaname = current_schema()"
            return self._format(db) if db.execute(tables).fetchone() else 0

        if found() < FORMAT:
            # Servers that start together race to get here.
            db.execute(f"SELECT {_LOCKS['delete']}({_LOCK_KEY})")
            upgrade(db, found(), secrets)
            db.execute("CREATE TABLE IF NOT EXISTS store AS SELECT 0 AS format")
            db.execute("UPDATE store SET format = ?", (FORMAT,))

    def _unusable(self, error: Exception) -> StoreError:
        reason = str(error).partition("\n")[0]
        return StoreError(f"cannot use the store {self.location}: {reason}")


class _Connection:
    """Takes the statements that SQLite does."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> Rows:
        return self._connection.execute(_translated(statement), parameters, binary=True)

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.cursor().executemany(_translated(statement), rows)


def _translated(statement: str) -> bytes:
    for theirs, ours in _TYPES.items():
        statement = statement.replace(theirs, ours)
    return statement.replace("?", "%s").encode()


@cache
def _pool(conninfo: str, process: int) -> ConnectionPool:
    """The connection pool of this process. A forked process cannot use its parent's."""

    def check(connection: psycopg.Connection[Any]) -> None:
        """After a restart of the database all are dead, and the pool would pause between finding each."""
        try:
            pool.check_connection(connection)
        except psycopg.Error:
            pool.check()
            raise

    logging.getLogger("psycopg").setLevel(logging.ERROR)
    pool = ConnectionPool(
        conninfo,
        min_size=0,
        max_size=_CONNECTIONS,
        timeout=_WAIT_SECONDS,
        reconnect_timeout=_WAIT_SECONDS,
        check=check,
        open=True,
    )
    atexit.register(pool.close)
    return pool
