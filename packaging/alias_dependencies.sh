#!/bin/sh
# alias_dependencies.sh DEPFILE, run in the rule's build folder on a depfile that animc wrote.
# CMake rewrites a depfile for Make or Ninja, and loses the escapes of `:`, `#` and `$`. So each input with one of
# those in its path is replaced by a link with a plain name. Both tools take a link's time from what it leads to.
set -eu
export LC_ALL=C
grep -q -e '\\[:#]' -e '[$]' "$1" || exit 0

links=CMakeFiles/${1##*/}.links
rm -rf "$links"
mkdir "$links"
count=0
{
    # CMake reads a colon within a name only without its escape.
    sed -n '1 { s/ \\$//; s/\\:/:/g; p; }' "$1" | tr -d '\n'
    # The inputs are indented, one to a line. CMake makes its own empty rules for them.
    sed -n '/^  / { s/^  //; s/ \\$//; p; }' "$1" | while IFS= read -r name; do
        case $name in
        *[:#$]*)
            path=$(printf '%s\n' "$name" | sed 's/\\\([ :#]\)/\1/g; s/[$][$]/$/g')
            [ "${path#/}" != "$path" ] || path=$PWD/$path
            count=$((count + 1))
            name=$links/$count
            ln -s "$path" "$name"
            ;;
        esac
        printf ' \\\n  %s' "$name"
    done
    echo
} >"$1.new"
mv "$1.new" "$1"
