# Sourced by the other scripts: `environment EXTRAS` makes a virtual environment with this checkout installed in it,
# and leaves its interpreter in $python. PYTHON chooses the interpreter that it is made from.
root=$(cd "$(dirname "$0")/.." && pwd)

environment() {
    base=${PYTHON:-python3}
    version=$("$base" -c 'import sys; print(*sys.version_info[:2], sep=".")')
    venv=$root/.venv-$version
    python=$venv/bin/python
    stamp=$venv/installed-${1:-base}
    if ! "$python" -c '' 2>/dev/null; then
        echo "Making $venv" >&2
        "$base" -m venv --clear "$venv"
    fi
    if ! cmp -s "$root/pyproject.toml" "$stamp"; then
        "$python" -m pip install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}"
        cp "$root/pyproject.toml" "$stamp"
    fi
}
