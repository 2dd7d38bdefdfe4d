import subprocess
import sys

import pytest

from lain_client.tracer.run import run_traced

LIBRARY = """
    import functools

    @functools.wraps(print)
    def work():
        return 1
"""


@pytest.fixture
def traced(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def run(script, *command, **files):
        named = {f"{name}.py": text for name, text in files.items()}
        repo.commit({"library.py": LIBRARY, "main.py": script, **named})
        return run_traced(command or [sys.executable, "main.py"], repo.root)

    return run


def callers_of_work(trace):
    return {(call[0], call[1]) for call in trace.calls if call[4] == "work"}


def test_it_works_in_a_virtualenv_without_lain_and_writes_nothing_here(traced, repo, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    trace = traced("import library\nlibrary.work()", str(tmp_path / "env/bin/python"), "main.py")
    assert trace.calls == [("main.py", 2, "library.py", 3, "work", True)]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_threads_forks_and_subprocesses_are_traced_even_when_killed(traced):
    script = """
        import os, subprocess, sys, threading, library
        def in_thread():
            library.work()
        thread = threading.Thread(target=in_thread)
        thread.start(), thread.join()
        if os.fork() == 0:
            library.work()
            os._exit(0)
        os.wait()
        subprocess.run([sys.executable, "child.py"])
    """
    trace = traced(script, child="import os, library\nlibrary.work()\nos.kill(os.getpid(), 9)")
    assert callers_of_work(trace) == {("main.py", 3), ("main.py", 7), ("child.py", 2)}


def test_xdist_workers_are_traced(traced):
    tests = "import library\ndef test_a():\n    library.work()\ndef test_b():\n    library.work()"
    command = [sys.executable, "-m", "pytest", "-n", "2", "-p", "no:cacheprovider", "main.py"]
    trace = traced(tests, *command)
    assert (trace.exit_code, callers_of_work(trace)) == (0, {("main.py", 3), ("main.py", 5)})


def test_a_call_through_a_library_is_credited_to_the_code_that_started_it(traced):
    script = (
        "import contextlib, library\nwith contextlib.ExitStack() as s: s.callback(library.work)"
    )
    assert traced(script).calls == [("main.py", 2, "library.py", 3, "work", False)]


def test_output_and_exit_code_pass_through(traced, capfd):
    trace = traced("import sys\nprint('out')\nprint('err', file=sys.stderr)\nsys.exit(7)")
    assert (trace.exit_code, *capfd.readouterr()) == (7, "out\n", "err\n")


def test_death_by_a_signal_is_reported_as_a_shell_would(traced):
    assert traced("import os\nos.kill(os.getpid(), 15)").exit_code == 143


def test_the_users_own_sitecustomize_still_runs(traced, tmp_path, monkeypatch, capfd):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("MARK = 'mine'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    trace = traced("import library, sitecustomize\nprint(sitecustomize.MARK, library.work())")
    assert (capfd.readouterr().out, callers_of_work(trace)) == ("mine 1\n", {("main.py", 2)})


def test_mocks_of_the_filesystem_neither_fail_nor_see_the_tracer(traced):
    script = """
        from unittest import mock
        import library
        with mock.patch("os.open") as opened, mock.patch("os.lstat") as looked:
            library.work()
        assert not opened.called and not looked.called
    """
    trace = traced(script)
    assert (trace.exit_code, callers_of_work(trace)) == (0, {("main.py", 4)})


def test_a_process_that_loses_the_recorder_is_counted(traced):
    assert traced("import sys\nsys.setprofile(None)").displaced == 1
