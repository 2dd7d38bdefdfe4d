"""A real PostgreSQL server on a free loopback port."""

import glob
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.coordinator import free_port


def find_postgres():
    """The folder that holds initdb and pg_ctl, if there is one."""
    found = [
        *sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True),
        shutil.which("initdb"),
    ]
    return Path(found[0]).resolve().parent if found[0] else None


class Postgres:
    def __init__(self, programs):
        self._programs, self.port = programs, free_port()
        # Not under pytest's folder, which only its owner can enter. PostgreSQL refuses root.
        self._folder = Path(tempfile.mkdtemp(prefix="lain-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "--username=lain", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        if not self.is_running:
            self._run("pg_ctl", "start", "--wait", "-l", self._folder / "log", "-o", options)

    def stop(self):
        if self.is_running:
            self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_database(self):
        name, server = f"t{uuid.uuid4().hex}", f"postgresql://lain@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)
