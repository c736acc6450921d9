# Installs from a folder of wheels into the current folder's virtualenv. Arguments: that folder, uv or "", and pip's.
wheels=$1 uv=$2
shift 2
for name in .venv venv env .[!.]* *; do [ -f "$name/pyvenv.cfg" ] && break; done
python=$PWD/$name/bin/python
unset PYTHONPATH UV_NO_SYNC

if [ -n "$uv" ]; then
  # From elsewhere, since a shim would heed the project's .python-version.
  folder=$PWD cache=$(mktemp -d)
  trap 'rm -rf "$cache"' EXIT
  cd / && "$uv" pip install --directory "$folder" --cache-dir "$cache" --link-mode copy --python "$python" --no-config --no-sources --offline --no-index --find-links "$wheels" "$@"
else
  # A virtualenv need not have pip, but the interpreter that it was made from has.
  base=$("$python" -c 'import sys; print(getattr(sys, "_base_executable", sys.executable))')
  if "$python" -c 'import pip' 2>/dev/null; then set -- "$python" -m pip install "$@"; else set -- "$base" -m pip --python "$python" install "$@"; fi
  PIP_CONFIG_FILE=/dev/null "$@" --disable-pip-version-check --no-cache-dir --no-compile --no-index --find-links "$wheels"
fi
