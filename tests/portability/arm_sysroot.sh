#!/usr/bin/env bash
# arm_sysroot.sh FOLDER PACKAGE...
# Unpacks the arm64 builds of these packages, and of all that they need, in FOLDER. They come from this machine's
# apt sources, but apt keeps its state beside FOLDER, so this needs no root and changes nothing else.
set -euo pipefail

sysroot=$(realpath -m "$1")
state=$sysroot.apt
shift
if [[ -f $sysroot/packages && $(<"$sysroot/packages") == "$*" ]]; then
    exit
fi

rm -rf "$sysroot" "$state"
mkdir -p "$sysroot" "$state"/{lists,archives}/partial
touch "$state/status"
# The machine's hooks are for its own lists and archives.
cat >"$state/apt.conf" <<END
#clear APT::Update;
#clear APT::Architectures;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
Dir::State "$state";
Dir::State::status "$state/status";
Dir::Cache "$state";
END
# A source with nothing for Arm may fail. If that matters, the next command says so.
apt-get -c "$state/apt.conf" -qq update || true
apt-get -c "$state/apt.conf" -qq install --download-only --no-install-recommends "$@"
for archive in "$state"/archives/*.deb; do
    dpkg -x "$archive" "$sysroot"
done
rm -rf "$state"

# An absolute link would lead to this machine's own libraries.
find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
done
echo "$*" >"$sysroot/packages"
