#!/bin/sh
# Stands in for cargo, first on PATH. `cargo test` writes its output beside this file; tests find the real program.
here=${0%/*}
PATH=${PATH%%"$here":*}${PATH#*"$here":}
case $1 in +*) export RUSTUP_TOOLCHAIN="${1#+}" && shift ;; esac
[ "$1" = test ] && command -v cargo >/dev/null || exec cargo "$@"
shift

# These would hide the names of tests, or come twice.
for word; do
  shift
  case $word in -q | --quiet | --no-fail-fast | --nocapture | --no-capture) ;; *) set -- "$@" "$word" ;; esac
done

# Copies take turns with one target folder, so that dependencies are built once. Cargo goes by file times and would
# take another copy's build for this one's, so this copy's sources are made newer.
export CARGO_TARGET_DIR="$PWD/target"
if [ -s "$here/target" ]; then
  shared=$(cat "$here/target")
  exec 9>"$shared.lock"
  if flock -n 9 2>/dev/null; then
    CARGO_TARGET_DIR=$shared
    find "$(git rev-parse --show-toplevel)" -type f -name '*.rs' -exec touch {} +
  fi
fi

CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false RUST_BACKTRACE=0 \
  cargo test --no-fail-fast --message-format=json-render-diagnostics "$@" >>"$here/output" 2>&1 9>&-
status=$?
grep -av '^{"reason"' "$here/output"
exit $status
