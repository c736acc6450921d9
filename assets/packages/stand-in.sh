#!/bin/sh
# Stands in for a package manager, first on PATH. specproof is told the command, and answers with a script to run.
here=${0%/bin/*}
ask=$(mktemp "$here/asks/XXXXXXXX") || exit
printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" >"$ask" && mv "$ask" "$ask.ask" || exit
answer=$here/answers/${ask##*/}.ask
until [ -f "$answer" ]; do sleep 0.03; done

# What the script starts is the real program.
PATH=$(printf '%s' "$PATH" | tr : '\n' | grep -vxF "$here/bin" | paste -sd : -)
. "$answer"
