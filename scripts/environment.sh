# Sourced by the other scripts: `environment EXTRAS` makes a virtual environment with this checkout installed in it,
# and leaves its interpreter in $python. PYTHON chooses the interpreter that it is made from.
root=$(cd "$(dirname "$0")/.." && pwd)

# `system_packages NAME...` installs those of these Debian packages that are missing.
system_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of: $*" >&2
    elif [ "$(dpkg-query -W -f '${Status}\n' "$@" 2>/dev/null | grep -c 'ok installed')" -lt $# ]; then
        echo "Installing $*" >&2
        [ "$(id -u)" = 0 ] && as_root=env || as_root=sudo
        $as_root apt-get update -qq
        $as_root apt-get install -qq -y "$@"
    fi
}

# `empty_environment [SUFFIX]` makes a virtual environment, unless it is there already, and sets $venv and $python.
empty_environment() {
    base=${PYTHON:-python3}
    version=$("$base" -c 'import sys; print(*sys.version_info[:2], sep=".")')
    venv=$root/.venv-$version${1:+-$1}
    python=$venv/bin/python
    if ! "$python" -c '' 2>/dev/null; then
        echo "Making $venv" >&2
        "$base" -m venv --clear "$venv"
    fi
}

pip_install() {
    "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

environment() {
    empty_environment
    stamp=$venv/installed-${1:-base}
    if ! cmp -s "$root/pyproject.toml" "$stamp"; then
        pip_install --editable "$root${1:+[$1]}"
        cp "$root/pyproject.toml" "$stamp"
    fi
}
