import os
import subprocess

import pytest

from lain_server.shell.analysis import analyse_command

FILES = ["a.py", "b.py", "my file.py", "notes.md", "src/c.py", "src/deep/d.py", "tests/test_a.py"]
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n"


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "project"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x\n")
    (root / "fix.diff").write_text(PATCH)
    return root


def writes(command, folder):
    """Each file reached, as `how path`, with folders spelled out."""
    effects = analyse_command(command, str(folder))
    found = set()
    for write in effects.writes:
        inside = [str(folder / name) for name in FILES if write.reaches(str(folder / name))]
        for path in inside if write.below else [write.path]:
            found.add(f"{write.how} {os.path.relpath(path, folder)}")
    return ", ".join(sorted(found))


WRITES = {
    "echo y > a.py": "overwrite a.py",
    "echo y >> a.py 2>&1": "append a.py",
    "> a.py": "overwrite a.py",
    "echo y >| a.py": "overwrite a.py",
    "ls nothing &> a.py": "overwrite a.py",
    "ls nothing 2>a.py >/dev/null": "overwrite a.py",
    "sed -i s/x/y/ a.py b.py": "edit a.py, edit b.py",
    "sed -E -i -e s/x/y/ -e s/q/r/ a.py": "edit a.py",
    "sed s/x/y/ --in-place a.py": "edit a.py",
    "perl -pi -e 's/x/y/' a.py": "edit a.py",
    "echo y | tee a.py b.py": "overwrite a.py, overwrite b.py",
    "echo y | tee -a a.py > /dev/null": "append a.py",
    "cp fix.diff src/c.py": "overwrite src/c.py",
    "cp a.py b.py src": "overwrite src/a.py, overwrite src/b.py",
    "cp -n fix.diff a.py": "",
    "mv a.py src/": "move a.py, overwrite src/a.py",
    "mkdir -p new/dir && mv a.py new/dir": "move a.py, overwrite new/dir/a.py",
    "rm -rf src": "delete src/c.py, delete src/deep/d.py",
    "rm -- a.py": "delete a.py",
    "truncate -s 0 a.py": "overwrite a.py",
    "dd if=fix.diff of=a.py": "overwrite a.py",
    "install -m 644 fix.diff a.py": "overwrite a.py",
    "ln -sf fix.diff a.py": "overwrite a.py",
    "touch a.py new.py": "append new.py",
    "find src -name '*.py' -delete": "delete src/c.py, delete src/deep/d.py",
    "find . -name '*.pyc' -delete": "",
    "find . -name deep -exec rm -rf {} +": "delete src/deep/d.py",
    "find . -name deep | xargs rm -rf": "delete src/deep/d.py",
    "find . -name deep -delete": "",
    "find . -type d -name deep -exec rm -rf {} +": "delete src/deep/d.py",
    r"find src -maxdepth 1 -type f -exec sed -i s/x/y/ {} \;": "edit src/c.py",
    "find src -name '*.py' ! -path '*/deep/*' | xargs rm": "delete src/c.py",
    "printf '%s\\n' a.py b.py | xargs -I{} rm {}": "delete a.py, delete b.py",
    "cd src && echo y > c.py": "overwrite src/c.py",
    "cd src; cd deep; rm d.py ../c.py": "delete src/c.py, delete src/deep/d.py",
    "cd missing; rm a.py": "delete a.py",
    "cd src; cd -; rm a.py": "delete a.py",
    "(cd src; rm c.py); rm a.py": "delete a.py, delete src/c.py",
    "cd src | cat; rm a.py": "delete a.py",
    "{ cd src; }; rm c.py": "delete src/c.py",
    "pushd src; rm c.py; popd; rm a.py": "delete a.py, delete src/c.py",
    "echo $(rm a.py) `rm b.py`": "delete a.py, delete b.py",
    "cat > a.py <<'E'\nrm b.py $(rm b.py)\nE": "overwrite a.py",
    "cat <<E > a.py && rm notes.md\n$(rm b.py)\nE": "delete b.py, delete notes.md, overwrite a.py",
    "cat <<E | tee a.py\ny\nE\nrm b.py": "delete b.py, overwrite a.py",
    "cat <<E > a.py; rm b.py\ny\nE": "delete b.py, overwrite a.py",
    "cat <<-'E F' > a.py\n\trm b.py\n\tE F": "overwrite a.py",
    "cat > a.py <<< y": "overwrite a.py",
    "bash <<'E'\nrm a.py\nE": "delete a.py",
    "ls | sort | uniq\nrm a.py && echo y > b.py": "delete a.py, overwrite b.py",
    "ls\n\\rm a.py": "delete a.py",
    "rm \\\n  a.py # b.py": "delete a.py",
    'for f in a b; do rm "$f.py"; done': "delete a.py, delete b.py",
    'for f in src/*.py; do mv "$f" "${f%.py}.txt"; done': "move src/c.py, overwrite src/c.txt",
    "F=a.py; D=src; rm $F ${D}/c.py": "delete a.py, delete src/c.py",
    "export F='a.py b.py'; rm $F": "delete a.py, delete b.py",
    'F=(a.py "my file.py"); rm "${F[@]}"': "delete a.py, delete my file.py",
    "rm my\\ file.py": "delete my file.py",
    "rm 'my 'f\"ile\".py": "delete my file.py",
    "echo y > 'é{😀.py'": "overwrite é{😀.py",
    "rm ?.py": "delete a.py, delete b.py",
    "rm {a,src/{c,deep/d}}.py": "delete a.py, delete src/c.py, delete src/deep/d.py",
    'rm "$PWD/a.py" "$(pwd)/b.py"': "delete a.py, delete b.py",
    "X=1 env Y=2 nohup timeout -s KILL 5 nice -n 1 /bin/rm a.py": "delete a.py",
    "time command rm a.py": "delete a.py",
    "bash -ec 'cd src && rm \"$1\"' sh c.py": "delete src/c.py",
    "eval 'rm a.py'": "delete a.py",
    'wipe() { rm "$1"; }; wipe a.py': "delete a.py",
    "unused() { rm a.py; }": "",
    "if [ -f a.py ]; then rm a.py; fi": "delete a.py",
    "case x in x) rm a.py;; esac": "delete a.py",
    "[[ b > a.py ]] && (( 2 > 1 )) && echo '> a.py' \"rm b.py\"": "",
}
NOT_RUN = {
    "sed -i '' s/x/y/ a.py": "edit a.py",
    "sed -i .bak -e s/x/y/ a.py": "edit a.py",
    "sed -i.bak s/x/y/ a.py": "edit a.py",
    "gawk -i inplace '{print}' a.py": "edit a.py",
    "sudo -u root tee a.py": "overwrite a.py",
    "sed s/x/y/ a.py > t && mv t a.py": "edit a.py, move t, overwrite t",
    "sort a.py | sponge a.py": "edit a.py",
    "grep -v x a.py > t; cp t a.py": "edit a.py, overwrite t",
    "sort -o a.py a.py": "edit a.py",
    "patch -p1 < fix.diff": "edit a.py",
    "patch --dry-run -p1 < fix.diff": "",
    f"git apply <<'E'\n{PATCH}E": "edit a.py",
    "git mv a.py z.py": "move a.py, overwrite z.py",
    "git rm a.py": "delete a.py",
    "git show HEAD:a.py > a.py": "overwrite a.py",
    "uv run ruff format src": "edit src/c.py, edit src/deep/d.py",
    "python3 -m black a.py": "edit a.py",
    "npx prettier --write notes.md": "edit notes.md",
    "curl -sSLo a.py example.invalid": "overwrite a.py",
    "rm '*.py'": "delete *.py",
}


@pytest.mark.parametrize(("command", "expected"), (WRITES | NOT_RUN).items())
def test_a_command_names_the_files_that_it_writes(command, expected, folder):
    assert writes(command, folder) == expected


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="the commands use GNU options")
@pytest.mark.parametrize("command", WRITES)
def test_bash_itself_changes_exactly_the_files_that_were_foretold(command, folder):
    def contents():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    foretold = {entry.split(" ", 1)[1] for entry in writes(command, folder).split(", ") if entry}
    before = contents()
    subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, input=b"")
    changed = {str(file.relative_to(folder)) for file, _ in before.items() ^ contents().items()}
    assert changed == foretold


def test_a_tilde_is_the_home_folder_unless_it_is_quoted(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder / "src"))
    assert writes("rm ~/c.py '~/x' $HOME/y", folder) == "delete src/c.py, delete src/y, delete ~/x"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo y >! a.py", "overwrite a.py"),
        ("echo y >>! a.py; echo y >>| b.py", "append a.py, append b.py"),
        ("echo y &>!a.py; echo y >&! b.py", "overwrite a.py, overwrite b.py"),
        ("echo 'y >! b.py' >| a.py", "overwrite a.py"),
        ("sed -i s/x/y/ **/[ad].py", "edit a.py, edit src/deep/d.py"),
        ("sed -i s/x/y/ src/**/*.py", "edit src/c.py, edit src/deep/d.py"),
        ("cd src; sed -i s/x/y/ $PWD/**/deep/**/d.py", "edit src/deep/d.py"),
    ],
)
def test_zshs_redirections_and_deep_globs(command, expected, folder):
    assert writes(command, folder) == expected
    assert not analyse_command(command, str(folder)).opaque


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("cat > a.py <<'E'\ncout << $x;\nE", b"cout << $x;\n"),
        ("V=1; cat > a.py <<E\nv = $V\nE", b"v = 1\n"),
        ('echo "a  b" c | tee a.py', b"a  b c\n"),
        ("printf '%s\\n' a b > a.py", b"a\nb\n"),
        ("date > a.py", None),
    ],
)
def test_spelled_out_content_is_known(command, content, folder):
    assert analyse_command(command, str(folder)).writes[0].content == content


@pytest.mark.parametrize(
    "command",
    [
        "",
        "cat a.py | grep -n x | wc -l",
        "grep -rn 'rm -rf > x' . 2>/dev/null || true",
        "cd src && ls -la *.py; pwd",
        "sed -n '1,5p' a.py",
        "awk '$1 > 3 {print $2}' a.py",
        "find . -name '*.py' -mtime -1 -exec grep -l x {} +",
        "git status && git diff HEAD -- a.py && git log --oneline | head",
        "git stash list; git clean -nd; git add --dry-run .; git commit --dry-run -a",
        "git branch -a; git push origin main; git merge-base main HEAD",
        "ruff check . && black --check .",
        "command -v rm",
        'while read -r line; do echo "$line" >&2; done < a.py',
        "for ((i = 0; i < 3; i++)); do echo $i; done",
        "diff <(sort a.py) <(sort b.py)",
        "lain status",
    ],
)
def test_reading_commands_have_no_effect(command, folder):
    assert analyse_command(command, str(folder)).reads_only


@pytest.mark.parametrize(
    "command",
    [
        "python fix.py",
        "python3 - <<E\nopen('a.py', 'w')\nE",
        "./build.sh",
        "bash build.sh",
        "npm install",
        "rm $UNSET",
        'cd "$(cat where)" && rm a.py',
        "if true; then cd src; fi; rm c.py",
        "grep -rl x . | xargs sed -i s/x/y/",
        "find . -mtime +1 -delete",
        "awk '{print > \"out\"}' a.py",
        "git checkout -- $FILES",
        "git my-alias",
        "echo 'unterminated > a.py",
        "(" * 500 + "ls" + ")" * 500,
        "f() { f; f; }; f",
        "echo " + "x" * 200_000,
    ],
    ids=lambda command: command[:40],
)
def test_what_cannot_be_followed_is_opaque_and_names_no_file(command, folder):
    effects = analyse_command(command, str(folder))
    assert effects.opaque
    assert not effects.writes


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat a.py b.py", ["a.py", "b.py"]),
        ("cd src && head -n 5 c.py", ["src/c.py"]),
        ("sed -n 1,9p a.py | nl", ["a.py"]),
        ("cat < a.py", ["a.py"]),
        ("cat a.py > /dev/null; X=$(cat b.py); cat notes.md | wc -l", []),
    ],
)
def test_printed_files_count_as_read(command, expected, folder):
    assert analyse_command(command, str(folder)).reads == [str(folder / it) for it in expected]


@pytest.mark.parametrize(
    ("command", "paths", "filtered"),
    [
        ("pytest -q -n 2", [], False),
        ("uv run --with x python -m pytest tests/test_a.py -x 2>&1 | tail", [FILES[-1]], False),
        (".venv/bin/pytest tests/test_a.py::test_one", [FILES[-1]], True),
        ("coverage run -m pytest -k slow tests", ["tests"], True),
        ("python3.12 -m unittest tests.test_a", [FILES[-1]], False),
        ("python -m unittest discover", [], False),
        ("python manage.py test", [], False),
        ("npm test", [], False),
        ("pnpm run test:unit -- src/c.py", ["src/c.py"], False),
        ("yarn jest -t adds", [], True),
        ("npx vitest run src", ["src"], False),
        ("go test -count=1 ./...", ["."], False),
        ("go test -run TestSave ./src", ["src"], True),
        ("cargo test", [], False),
        ("cargo test parses", [], True),
        ("./mvnw -q clean test -Dtest=CartTest", [], True),
        ("./gradlew :app:test", [], False),
        ("bundle exec rspec tests", ["tests"], False),
        ("vendor/bin/phpunit", [], False),
        ("dotnet test", [], False),
        ("make -j4 test", [], False),
        ("lain trace -- pytest", [], False),
    ],
)
def test_a_test_run_says_what_it_covers(command, paths, filtered, folder):
    (run,) = analyse_command(command, str(folder)).tests
    assert [os.path.relpath(path, folder) for path in run.paths] == paths
    assert run.filtered is filtered


@pytest.mark.parametrize(
    "command",
    ["echo pytest", "pytest --collect-only", "npm run build", "go vet", "gradle build -x test"],
)
def test_other_commands_are_not_test_runs(command, folder):
    assert analyse_command(command, str(folder)).tests == []


def test_lain_is_noticed_only_where_it_runs(folder):
    assert analyse_command("cd src && uv run lain hooks claim --path c.py", str(folder)).runs_lain
    assert not analyse_command("echo lain; grep lain a.py", str(folder)).runs_lain
