# Sourced with $root set. `prepare runtime|dev` installs that lock file unless it is in place.
prepare() {
    { cat "$root/requirements/$1.lock"; echo "$root"; } | cmp -s - "$root/.venv/$1.stamp" && return
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" "$root/scripts/bootstrap.py" "$1" </dev/null
            return
        fi
    done
    echo "lain: Python 3.11 or later is needed, and none was found on PATH." >&2
    return 1
}
