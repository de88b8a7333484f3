#!/usr/bin/env bash
# make_tarball.sh BUILD_FOLDER OUTPUT_FOLDER: packs a finished build with every library that it needs but the
# C library, and prints the tarball's path. The libraries and their licences come from Debian's packages.
# shellcheck source=packaging/staging.sh
source "$(dirname "${BASH_SOURCE[0]}")/staging.sh"

name=animc-$version-linux-$(uname -m)
tree=$work/$name
private=$tree/lib/animc
licenses=$tree/share/doc/animc/licenses

fail() {
    printf 'make_tarball.sh: %s\n' "$*" >&2
    exit 1
}

# The package that installed a file. dpkg may know a file of /usr/lib by its name in /lib.
package_of() {
    local file found
    file=$(realpath "$1")
    found=$(dpkg-query --search "$file" 2>/dev/null || dpkg-query --search "${file#/usr}" 2>/dev/null) ||
        fail "no Debian package holds $file, so its licence is unknown"
    echo "${found%%: *}"
}

# carry SONAME FILE: copies a library and its licence, unless it is part of the C library.
carry() {
    local package origin source license
    package=$(package_of "$2")
    # shellcheck disable=SC2016
    origin=$(dpkg-query --show --showformat '${source:Package}=${source:Version}' "$package")
    source=${origin%%=*}
    if [[ $source == glibc ]]; then
        return
    fi
    license=$(awk -v source="$source" '$1 == source { $1 = ""; print substr($0, 2) }' \
        "$packaging/carried_libraries.txt")
    [[ -n $license ]] ||
        fail "animc needs $1; check its licence, and add $source to packaging/carried_libraries.txt"
    install -m 644 "$2" "$private/$1"
    install -m 644 "/usr/share/doc/${package%:*}/copyright" "$licenses/$source.txt" ||
        fail "the licence of $1 is missing; let dpkg install /usr/share/doc, and reinstall $package"
    printf '%-24s %-28s %s\n' "$1" "$license" "$origin" >>"$work/rows"
}

cmake --install "$build" --prefix "$tree" --strip >/dev/null
mkdir -p "$private" "$licenses"
mv "$tree/bin/animc" "$private/animc"
"${CC:-cc}" -std=c11 -D_XOPEN_SOURCE=700 -O2 -Wall -Wextra -s -o "$tree/bin/animc" "$packaging/launcher.c"

# ldd lists indirect needs too. libanim.so needs nothing that the command doesn't.
needed=$(ldd "$private/animc" | sed -n 's/^\t\(.*\) => \(.*\) (0x.*/\1 \2/p' | sort)
while read -r soname file; do
    carry "$soname" "$file"
done <<<"$needed"

# An RPATH, unlike a RUNPATH, holds for the libraries' own needs, so they stay as Debian built them.
# It also comes before LD_LIBRARY_PATH.
shared=$(find "$tree" -name "libanim.so.$version")
patchelf --force-rpath --set-rpath "\$ORIGIN" "$private/animc"
patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to "${shared%/*}" "$private")" "$shared"

glibc=$(objdump --private-headers "$tree/bin/animc" "$private"/* "$shared" | grep -oE 'GLIBC_[0-9.]+' | sort -V |
    tail -n 1)
cat >"$tree/README" <<END
animc $version for Linux on $(uname -m), with glibc ${glibc#GLIBC_} or later.

Run bin/animc, or a symbolic link to it. You can move this folder, but keep it whole.
The manual starts at share/doc/animc/README.md. If you pass this on, read share/doc/animc/licenses/README.
END

cp /usr/share/common-licenses/LGPL-2.1 "$licenses/LGPL-2.1.txt"
# On Arm, SIMDe's headers are compiled into animc itself.
if [[ $(uname -m) == aarch64 && -e /usr/share/doc/libsimde-dev/copyright ]]; then
    cp /usr/share/doc/libsimde-dev/copyright "$licenses/simde.txt"
fi
system=$(sed -n 's/^PRETTY_NAME="\(.*\)"$/\1/p' /etc/os-release)
cat >"$licenses/README" <<END
animc is under the MIT licence, in ../LICENSE. It embeds the fonts DejaVu and Inter, whose licences are
../LICENSE.fonts and ../LICENSE.inter.

The libraries in lib/animc are unchanged copies from $system.
Each has its notices in the file here that is named after its source package. Those files cover whole source
packages, so some also name the GPL, as a choice or for build scripts and tools that are not carried.

$(printf '%-24s %-28s %s\n' Library "Used under" "Source package")
$(cat "$work/rows")

On that system, \`apt-get source PACKAGE=VERSION\` fetches a library's source. Debian keeps older versions at
https://snapshot.debian.org/, and Ubuntu at https://launchpad.net/ubuntu/.

You may replace any of these libraries with your own build of it. If you give this tarball to others, the LGPL
(LGPL-2.1.txt) requires you to give or offer them the source of the libraries that are under it.

This software is based in part on the work of the FreeType Team (https://freetype.org), and in part on the work
of the Independent JPEG Group.
END

settle "$tree"
tar --create --format=gnu --sort=name --owner=0 --group=0 --numeric-owner --directory "$work" "$name" |
    gzip --no-name >"$work/tarball"
mv "$work/tarball" "$output/$name.tar.gz"
echo "$output/$name.tar.gz"
