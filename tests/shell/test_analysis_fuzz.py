import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lain_server.shell.analysis import analyse_command

WORDS = r"""
    rm mv cp tee sed find xargs git cd bash eval env patch pytest npm printf mkdir
    add commit reset checkout stash clean apply worktree test popd unset HOME shift
    -i -c -rf -I -p -C -m -- - -exec -name -maxdepth --hard {} a.py ../b * ~ . x=1
    if then else fi for in do done while case esac function f() E
    ; && || | & > >> < << <<- <<< >& 2>&1 ( ) (( )) { } [[ ]] $( ` ' " \ $x ${x ,
"""
PIECES = [
    *WORDS.split(),
    *["\n", "\nE\n", "<<E", "{1..3}", "$@", "é", "\U0010ffff", "\ud800", "\0", "\r", "#", "''"],
]
commands = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""]))).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)


@settings(max_examples=400)
@given(commands | st.text())
def test_any_text_gives_effects_with_absolute_paths(command):
    effects = analyse_command(command, "/no/such/folder")
    for path in [write.path for write in effects.writes] + effects.reads + effects.opaque_in:
        assert path.startswith("/")
        assert "\0" not in path


@pytest.mark.parametrize(
    "command",
    [
        "rm " + "{a,b}" * 40,
        "rm {1..999999}{1..999999}",
        "a=xx; " + "a=$a$a; " * 60 + "rm $a",
        "for a in {1..999}; do for b in {1..999}; do rm $a$b; done; done",
        "rm " + '"$(' * 300 + "x" + ')"' * 300,
        "cat " + "<<E " * 300 + "\nE\n",
        "<<" * 60_000,
        "eval " * 5000 + "rm x",
    ],
    ids=lambda command: command[:30],
)
def test_a_command_that_explodes_is_cut_short_as_opaque(command):
    assert analyse_command(command, "/no/such/folder").opaque
