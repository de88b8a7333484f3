#!/bin/sh
# from_help.sh SCRIPT OUTPUT ANIMC...: writes OUTPUT by running an awk script over the help of every verb.
set -eu
script=$1
output=$2
shift 2
export LC_ALL=C

version=$("$@" --version)
help=$("$@" --help)
for verb in $(printf '%s\n' "$help" | sed -n '/^Usage:/,/^$/s/^  animc \[*\([a-z]*\).*/\1/p'); do
    help="$help
Verb: $verb
$("$@" "$verb" --help)"
done
printf '%s\n' "$help" | sed -n '/^Verb: /,$p' |
    awk -v version="$version" -f "$(dirname "$0")/read_help.awk" -f "$script" >"$output.new"
mv "$output.new" "$output"
