#!/bin/sh
# Stands in for go, first on PATH. `go test` writes its events beside this file; tests find the real program.
here=${0%/*}
PATH=${PATH%%"$here":*}${PATH#*"$here":}
[ "$1" = test ] && command -v go >/dev/null || exec go "$@"
shift

# In the sandbox the user's modules are read-only. If one is missing, they are copied to a cache of ours.
if [ -n "$SPECPROOF_TOOL_CACHE" ] && ! GOPROXY=off go list -deps -test ./... >/dev/null 2>&1; then
  GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
  GOFLAGS="$(go env GOFLAGS) -modcacherw"
  export GOPROXY GOFLAGS GOMODCACHE="$SPECPROOF_TOOL_CACHE/go-modules"
fi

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

go test -json -count=1 "$@" >>"$here/output" 2>&1
status=$?
grep -av '^{"' "$here/output"
exit $status
