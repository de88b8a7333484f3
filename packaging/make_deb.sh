#!/usr/bin/env bash
# make_deb.sh BUILD_FOLDER OUTPUT_FOLDER: packs a finished build as a Debian package, and prints its path.
# shellcheck source=packaging/staging.sh
source "$(dirname "${BASH_SOURCE[0]}")/staging.sh"

maintainer="The animc authors <authors@animc.invalid>"
# dpkg-shlibdeps expects the layout of a source package.
tree=$work/debian/animc
mkdir -p "$tree/DEBIAN"
touch "$work/debian/control"

DESTDIR=$tree cmake --install "$build" --prefix /usr --strip >/dev/null
cd "$tree/usr/share"
gzip -9n man/man1/animc.1
# Debian's zsh looks in site-functions only below /usr/local.
mv zsh/site-functions zsh/vendor-completions
{
    cat doc/animc/LICENSE
    printf '\nThe command and the libraries embed the DejaVu fonts, under these terms:\n\n'
    cat doc/animc/LICENSE.fonts
    printf '\nThey also embed the font Inter, under these terms:\n\n'
    cat doc/animc/LICENSE.inter
} >doc/animc/copyright
gzip -9n >doc/animc/changelog.gz <<END
animc ($version) unstable; urgency=medium

  * Version $version. docs/upgrading.md lists the results that it corrects.

 -- $maintainer  $(date -uR --date "@$SOURCE_DATE_EPOCH")
END

cd "$work"
architecture=$(dpkg --print-architecture)
depends=$(dpkg-shlibdeps -O "$tree/usr/bin/animc" "$(find "$tree" -name "libanim.so.$version")")

cd "$tree"
cat >DEBIAN/control <<END
Package: animc
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: ffmpeg, libcsv-dev, libdeflate-dev, libexpat1-dev, libfreetype-dev, libfribidi-dev, libgif-dev, libharfbuzz-dev, libjpeg-dev, liblcms2-dev, libpng-dev, libutf8proc-dev, libwebp-dev
Section: graphics
Priority: optional
Description: compiler from scene files to GIF, APNG, WebP, MP4 and text
 animc compiles a short text file into an animation, and converts existing
 frames. This package also holds libanim, with its header and its pkg-config
 and CMake files. Only static linking needs the suggested -dev packages.
END
echo "libanim ${version%%.*} animc (>= $version)" >DEBIAN/shlibs
echo "activate-noawait ldconfig" >DEBIAN/triggers
find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums

package=$output/animc_${version}_$architecture.deb
settle "$tree"
dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$work/animc.deb" >/dev/null
mv "$work/animc.deb" "$package"
echo "$package"
