"""A real git repository in a scratch folder."""

import os
import subprocess
import textwrap
from pathlib import Path

GIT_ENV = {
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()

    @classmethod
    def create(cls, root, files=None):
        repo = cls(root)
        repo.root.mkdir(parents=True, exist_ok=True)
        repo.git("init", "-qb", "main")
        repo.commit(files)
        return repo

    def __truediv__(self, path):
        return self.root / path

    def git(self, *arguments, stdin=None):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.root,
            env={"PATH": os.environ["PATH"], **GIT_ENV},
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def clone(self, name, *options):
        root = self.root.with_name(f"{self.root.name}-{name}")
        self.git("clone", "-q", *options, self.root.as_uri(), root)
        return Repo(root)

    def worktree(self, name):
        root = self.root.with_name(f"{self.root.name}-{name}")
        self.git("worktree", "add", "-q", "-b", name, root)
        return Repo(root)
