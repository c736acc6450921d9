#!/bin/sh
# Stands in for go, first on PATH. `go test` writes its events beside this file; tests find the real program.
here=${0%/*}
PATH=${PATH%%"$here":*}${PATH#*"$here":}
[ "$1" = test ] && command -v go >/dev/null || exec go "$@"
shift

go list -m -f '{{.Path}} {{.Dir}}' >>"$here/modules" 2>/dev/null

if [ -s "$here/packages" ] && [ "$PWD" = "$(cat "$here/folder")" ]; then
  for word; do
    shift
    if [ "$word" = ./... ]; then
      while IFS= read -r package; do set -- "$@" "$package"; done <"$here/packages"
    else
      set -- "$@" "$word"
    fi
  done
fi

while IFS= read -r flag; do set -- "$flag" "$@"; done <"$here/flags"

go test -json -count=1 "$@" >>"$here/output" 2>&1
status=$?
grep -av '^{"' "$here/output"
exit $status
