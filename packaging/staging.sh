# shellcheck shell=bash disable=SC2034
# The start of make_deb.sh and make_tarball.sh, whose arguments are BUILD_FOLDER and OUTPUT_FOLDER.
set -euo pipefail
umask 022
export LC_ALL=C

packaging=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "$1")
output=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

version=$("$build/animc" --version)
version=${version##* }

# The time of every packed file, so that one build always gives the same bytes.
if [[ -z ${SOURCE_DATE_EPOCH:-} ]]; then
    SOURCE_DATE_EPOCH=$(git -C "$packaging" log -1 --format=%ct 2>/dev/null ||
        stat -c %Y "$packaging/../CMakeLists.txt")
fi
export SOURCE_DATE_EPOCH

# settle FOLDER: gives its files that time, and modes that don't depend on who made them.
settle() {
    chmod -R u+w,go-w,a+rX,a-s "$1"
    find "$1" -exec touch --no-dereference --date "@$SOURCE_DATE_EPOCH" {} +
}
