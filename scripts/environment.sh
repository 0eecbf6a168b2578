# Sourced by the other scripts, from the root of the checkout.

venv=${STEPWELL_VENV:-.venv}

find_python() {
  for candidate in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "Stepwell needs Python 3.11 or newer, and none was found on PATH." >&2
  return 1
}

# install_requirements FILE... makes the virtual environment if needed, and installs the files when they have changed.
install_requirements() {
  if [ ! -x "$venv/bin/pip" ]; then
    python=$(find_python)
    echo "Making a virtual environment in $venv"
    "$python" -m venv "$venv"
  fi
  for file in "$@"; do
    if ! cmp -s "$file" "$venv/installed-$file"; then
      echo "Installing $file"
      "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$file"
      cp "$file" "$venv/installed-$file"
    fi
  done
}
