/* Recognises the files that people most often mistake for an image that can be read. */
#include "codec/image_reader.h"

typedef struct {
    Str signature; /* `?` stands for any byte */
    const char *kind;
    const char *hint;
} ForeignKind;

#define BYTES(text)                                                                                          \
    { text, sizeof(text) - 1 }

static const char convert_image[] = "PNG, APNG, GIF and Netpbm can be read; convert it to one of those";
static const char convert_video[] = "turn it into frames: ffmpeg -i VIDEO -f image2pipe -c:v ppm frames.ppm";
static const char unpack[] = "unpack it first";

static const ForeignKind foreign_kinds[] = {
    {BYTES("\xff\xd8\xff"), "a JPEG image", convert_image},
    {BYTES("\xff\x0a"), "a JPEG XL image", convert_image},
    {BYTES("\0\0\0\x0cJXL "), "a JPEG XL image", convert_image},
    {BYTES("RIFF????WEBP"), "a WebP image", convert_image},
    {BYTES("BM????\0\0\0\0"), "a BMP image", convert_image},
    {BYTES("II*\0"), "a TIFF image", convert_image},
    {BYTES("MM\0*"), "a TIFF image", convert_image},
    {BYTES("qoif\0"), "a QOI image", convert_image},
    {BYTES("v/1\x01"), "an OpenEXR image", convert_image},
    {BYTES("\0???ftypavi"), "an AVIF image", convert_image},
    {BYTES("\0???ftyphei"), "a HEIF image", convert_image},
    {BYTES("\0???ftypmif1"), "a HEIF image", convert_image},
    {BYTES("\0\0\1\0?\0"), "a Windows icon", convert_image},
    {BYTES("P7 332"), "an xv thumbnail", convert_image},
    {BYTES("8BPS\0"), "a Photoshop document", convert_image},
    {BYTES("gimp xcf "), "a GIMP document", convert_image},
    {BYTES("%PDF-"), "a PDF document", convert_image},
    {BYTES("<svg"), "an SVG drawing", convert_image},
    {BYTES("<?xml"), "an SVG drawing or other XML", convert_image},
    {BYTES("<!DOCTYPE html"), "a web page", "download the image itself, not the page that shows it"},
    {BYTES("<!doctype html"), "a web page", "download the image itself, not the page that shows it"},
    {BYTES("???\0\xe0\xa5"), "an Aseprite document", "export it with File > Export Sprite Sheet"},
    {BYTES("\0???ftyp"), "an MP4 or QuickTime video", convert_video},
    {BYTES("\x1a\x45\xdf\xa3"), "a WebM or Matroska video", convert_video},
    {BYTES("RIFF????AVI "), "an AVI video", convert_video},
    {BYTES("PK\3\4"), "a ZIP archive", unpack},
    {BYTES("\x1f\x8b"), "a gzip archive", unpack},
    {BYTES("version https://"), "a Git LFS pointer", "fetch the file that it stands for with `git lfs pull`"},
    {BYTES("\x89PNG\n"), "a PNG whose line ends were converted", "copy it again, as a binary file"},
    {BYTES("\x89PNG\r\r"), "a PNG whose line ends were converted", "copy it again, as a binary file"},
    {BYTES("\x89PNG\r\n\x1a\r"), "a PNG whose line ends were converted", "copy it again, as a binary file"},
};

static bool matches(Str head, Str signature) {
    for (size_t i = 0; i < signature.length; i++) {
        if (i == head.length || (signature.data[i] != '?' && signature.data[i] != head.data[i])) {
            return false;
        }
    }
    return true;
}

static const ForeignKind *find_kind(Str head) {
    for (size_t i = 0; i < COUNT_OF(foreign_kinds); i++) {
        if (matches(head, foreign_kinds[i].signature)) {
            return &foreign_kinds[i];
        }
    }
    return NULL;
}

const char *image_foreign_kind(Str head) {
    const ForeignKind *found = find_kind(head);
    return found ? found->kind : NULL;
}

void image_report_foreign(const char *name, Str head, Diagnostics *diagnostics) {
    const ForeignKind *found = find_kind(head);
    if (found) {
        diagnostic_hint(
            report_file(diagnostics, SEVERITY_ERROR, name, "this is %s, which cannot be read", found->kind),
            "%s", found->hint);
    } else {
        report_file(diagnostics, SEVERITY_ERROR, name, "%s",
                    head.length ? "this is not a PNG, APNG, GIF or Netpbm image" : "the file is empty");
    }
}
