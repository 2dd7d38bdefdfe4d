"""Edits whose users are in components, notebooks, scripts, templates or a superproject."""

import json
import os
import shutil
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lain_server.impact import superproject
from lain_server.impact.edit_diff import edit_impact
from lain_server.languages.extraction import code_in, extract
from tests.support.graph import graph_of
from tests.support.repo import Repo

PYTHON = "fees.py", "def fee(n): ...\ndef other(): ...\n", "def other(): ...\n"
SCRIPT = "fees.ts", "export function fee(n) {}\nexport const a = 1\n", "export const a = 1\n"
ORDER = "class Order:\n    def total(self):\n        return sum(self.lines) + self.tax\n"
IMPORT = "import { fee } from './fees'"


def notebook(*lines):
    return json.dumps({"cells": [{"cell_type": "code", "source": lines}]}, indent=1)


def edited(repo, path, before, after):
    repo.write({path: after})
    return edit_impact(graph_of(repo), path, before.encode(), after.encode())


def sites(impact):
    return {(c.filepath, c.line): c.fits for change in impact.changes for c in change.callers}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edit", "path", "text", "line"),
    [
        (SCRIPT, "A.vue", f"<script setup>\n{IMPORT}\n</script>\n<template>{{{{ fee(1) }}}}", 4),
        (SCRIPT, "A.svelte", f"<script>\n{IMPORT}\n</script>\n<p>{{fee(1)}}</p>", 4),
        (SCRIPT, "A.astro", f"---\n{IMPORT}\n---\n<p>{{fee(1)}}</p>", 4),
        (PYTHON, "a.ipynb", notebook("from fees import fee\n", "fee(1)"), 7),
        (PYTHON, "bin/run", "#!/usr/bin/env python\nfrom fees import fee\nfee(1)", 3),
    ],
)
def test_a_removed_name_or_a_new_parameter_breaks_it(repo, edit, path, text, line, line_end):
    repo.write({path: b"\xef\xbb\xbf" + text.replace("\n", line_end).encode()})
    assert sites(edited(repo, *edit)) == {(path, line): False}
    longer = edit[1].replace("(n)", "(n, rate)")
    assert sites(edited(repo, edit[0], edit[1], longer)) == {(path, line): False}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("bin/run", "#!/usr/bin/python3\ndef fee(n): ...\nfee(1)\n", 3),
        ("a.ipynb", notebook("def fee(n): ...\n", "fee(1)"), 7),
        (
            "A.vue",
            "<template>{{ fee(1) }}</template>\n<script setup>function fee(n) {}</script>",
            1,
        ),
    ],
)
def test_an_edit_inside_such_a_file_is_compared_too(repo, path, text, line):
    impact = edited(repo, path, text, text.replace("(n)", "(n, rate)"))
    assert sites(impact) == {(path, line): False}


def test_a_template_is_a_doubtful_user(repo):
    repo.write({"templates/order.html": "<p>\n{{ order.total }}</p>"})
    (change,) = edited(repo, "shop.py", ORDER, ORDER.replace("total", "amount")).changes
    (caller,) = change.callers
    assert (caller.filepath, caller.line) == ("templates/order.html", 2)
    assert caller.confidence == "inferred"
    assert caller.fits is not True


def test_a_superproject_is_searched_for_a_submodules_names(repo, tmp_path):
    library = Repo.create(tmp_path / "library", {"shop.py": ORDER})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.write(
        {
            "app.py": "from lib.shop import Order\ntotal = 1\nOrder().total()\n",
            "app.js": "order.total()",
        }
    )
    inner = Repo(repo / "lib")
    impact = edited(inner, "shop.py", ORDER, ORDER.replace("total", "amount"))
    assert (sites(impact), impact.caveats) == ({("../app.py", 3): None}, [])
    optional = edited(inner, "shop.py", ORDER, ORDER.replace("(self)", "(self, net=0)"))
    assert sites(optional) == {("../app.py", 3): True}
    repo.write({"app.py": None, "app.js": None})
    assert not edited(inner, "shop.py", ORDER, ORDER.replace("total", "amount")).caveats


def test_git_is_asked_for_a_superproject_only_when_the_answer_may_be_new(repo, monkeypatch):
    monkeypatch.setattr(superproject, "git", git := Mock(wraps=superproject.git))
    inner = graph_of(Repo.create(repo / "lib", {"shop.py": ORDER}))
    assert not superproject.superproject_of(graph_of(repo))
    assert not superproject.superproject_of(inner)
    assert git.call_count == 0
    repo.write({".gitmodules": ""})
    repo.git("add", ".gitmodules")
    assert [superproject.superproject_of(inner) for _ in range(3)] == [None] * 3
    repo.git("add", "lib")
    assert [superproject.superproject_of(inner) for _ in range(3)] == [repo.root] * 3
    assert git.call_count == 2


def test_a_search_of_the_superproject_that_is_killed_is_a_caveat(repo, tmp_path, monkeypatch):
    inner = Repo.create(repo / "lib", {"shop.py": ORDER})
    repo.write({".gitmodules": ""})
    repo.git("add", "lib")
    dying = tmp_path / "dying/git"
    dying.parent.mkdir()
    dying.write_text(f"""#!/bin/sh
        case " $* " in *" grep "*) kill -9 $$ ;; *) exec {shutil.which("git")} "$@" ;; esac""")
    dying.chmod(0o755)
    monkeypatch.setenv("PATH", f"{dying.parent}{os.pathsep}{os.environ['PATH']}")
    impact = edited(inner, "shop.py", ORDER, ORDER.replace("total", "amount"))
    assert "The superproject was not searched" in " ".join(impact.caveats)


@pytest.mark.parametrize(
    ("edit", "path", "text"),
    [
        (SCRIPT, "A.vue", "<template>{{ fee(1) </template>"),
        (PYTHON, "a.ipynb", '{"cells": [{"source": "fee(1)'),
        (PYTHON, "a.html", "{% if x fee"),
        (PYTHON, "a.py", "def broken(:\n    fee fee\n"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_a_caveat_of_the_edit(repo, edit, path, text):
    repo.write({path: text})
    assert path in " ".join(edited(repo, *edit).caveats)
    assert not edited(repo, edit[0], edit[1], edit[1] + "\n").caveats


PIECES = (
    "< > </ /> { } {{ }} {% %} <% %> {# {/if} {#if \" ' ` ${ = \n a p script template v-for --- /"
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=30).map("".join))
def test_any_text_is_read_and_no_line_is_added(text):
    for extension in ("vue", "svelte", "astro", "mdx", "html", "erb", "haml"):
        assert not extract(f"a.{extension}", text.encode()).skipped
        code = code_in(f"a.{extension}", text.encode()).text
        assert code.count(b"\n") <= text.count("\n") + 1
