"""Make .venv match a lock file. Usage: bootstrap.py runtime|dev"""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"


def install(group: str) -> None:
    lock, stamp = ROOT / "requirements" / f"{group}.lock", VENV / f"{group}.stamp"
    wanted = lock.read_bytes() + f"{ROOT}\n".encode()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"lain: installing the {group} packages into {VENV}", file=sys.stderr)
    # A virtual environment records its own path, so a moved checkout needs a new one.
    if f"{VENV}\n" not in _text_of(VENV / "pyvenv.cfg"):
        shutil.rmtree(VENV, ignore_errors=True)
    if not (VENV / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True, stdout=sys.stderr)
    pip = [str(VENV / "bin/python"), "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    subprocess.run([*pip, "--no-deps", "-r", lock, "-e", ROOT], check=True, stdout=sys.stderr)
    # pip leaves an editable install uncompiled, and PYTHONDONTWRITEBYTECODE would keep it so.
    sources = [ROOT / folder for folder in ("server", "cli", "hooks")]
    subprocess.run([VENV / "bin/python", "-m", "compileall", "-qq", *sources])
    stamp.write_bytes(wanted)


def _text_of(file: Path) -> str:
    return file.read_text() if file.exists() else ""


def main() -> None:
    # Several hooks may run scripts/lain for the first time at once.
    with (ROOT / ".venv.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        try:
            install(sys.argv[1])
        except subprocess.CalledProcessError:
            sys.exit("lain: the install failed for the reason above. Fix that and run this again.")


if __name__ == "__main__":
    main()
