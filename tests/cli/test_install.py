"""The distribution, installed outside the checkout."""

import json
import shutil
import site
import sys
import sysconfig
import venv

import pytest

from tests.support.repo import Repo
from tests.support.window import HOOKS

PROJECT = HOOKS.parents[1]
SOURCES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "server", "cli", "hooks")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_once_installed_the_demo_and_setup_work(machine, repo, tmp_path, source):
    clone = tmp_path / "clone"
    clone.mkdir()
    for name in SOURCES:
        copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
        copy(PROJECT / name, clone / name)
    Repo.create(clone)
    requirement = f"git+file://{clone}"
    if source == "wheel":
        build = ["-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", clone]
        succeed(machine.run(sys.executable, *build))
        [requirement] = (tmp_path / "dist").glob("*.whl")
    prefix = environment_with_our_dependencies(tmp_path / "an env")
    pip = ["-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "-I"]
    succeed(machine.run(prefix / "bin/python", *pip, requirement))
    shutil.rmtree(clone)

    lain = prefix / "bin/lain"
    assert "break alert" in succeed(machine.run(lain, "demo"))
    succeed(machine.run(lain, "setup"))
    settings = (repo / ".claude/settings.local.json").read_text()
    assert f"{prefix}/lib" in settings
    assert str(PROJECT) not in settings
    assert json.loads(succeed(machine.run(lain, "doctor", "--json")))["status"] == "ready"
    plugin = succeed(machine.run(lain, "path", "--hooks")).strip()
    for name in (".claude-plugin/plugin.json", ".mcp.json", "lain_hook/relay.py"):
        assert (prefix / plugin / name).is_file()


def environment_with_our_dependencies(prefix):
    """Borrowed, to stay offline. Their .pth files are not read, so the checkout is not seen."""
    venv.create(prefix, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": prefix, "platbase": prefix})
    (prefix / packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return prefix


def succeed(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
