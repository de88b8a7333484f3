/* The rows of the table of formats, and the ways to find one. */
#include "codec/format.h"

#include "codec/cast/cast.h"
#include "codec/film/film.h"
#include "codec/gif/gif.h"
#include "codec/jpeg/jpeg.h"
#include "codec/netpbm/netpbm.h"
#include "codec/png/png.h"
#include "codec/svg/svg.h"
#include "codec/svg_writer/encoder.h"
#include "codec/text/text.h"
#include "codec/webp/webp.h"
#include "codec/y4m/y4m.h"
#include "platform/path.h"

#include <stdio.h>

/* Messages and help list the formats in this order. */
/* clang-format off */
static const Format formats[] = {
    {"gif", "GIF", .decoder = &gif_decoder, .encoder_create = gif_encoder_create,
     .quality = TAKES_EFFORT | TAKES_COLORS | TAKES_DITHER | TAKES_LOSSY | TAKES_MATTE,
     .count_colors = gif_count_colors, .judge_likeness = gif_judge_likeness, .is_timed = true, .has_alpha = true, .max_fps = 50, .time_step = 0.01},
    {"apng", "APNG", .decoder = &png_decoder, .encoder_create = apng_encoder_create, .quality = TAKES_EFFORT,
     .is_timed = true, .has_alpha = true, .max_fps = 90, .least_delay = BROWSER_LEAST_DELAY},
    {"png", "PNG", .decoder = &png_decoder, .still = &png_still, .add_delay = png_add_delay, .quality = TAKES_EFFORT,
     .is_default = true, .has_alpha = true},
    {"ppm", "Netpbm", .input_extensions = "pgm pbm pnm pam", .decoder = &netpbm_decoder, .still = &ppm_still},
    {"webp", "WebP", .decoder = &webp_decoder, .still = &webp_still, .encoder_create = webp_encoder_create,
     .quality = TAKES_EFFORT | TAKES_LEVEL, .is_timed = true, .has_alpha = true, .is_last_resort = true,
     .max_fps = 90, .least_delay = BROWSER_LEAST_DELAY, .time_step = 0.001, .max_side = 16383},
    {"jpeg", "JPEG", .aliases = "jpg", .input_extensions = "jfif", .decoder = &jpeg_decoder, .is_last_resort = true},
    {"svg", "SVG", .input_extensions = "svgz", .sniff_drawing = svg_sniff, .encoder_create = svg_encoder_create,
     .quality = TAKES_LEVEL, .takes_shapes = true, .has_alpha = true},
    {"y4m", "Y4M", .decoder = &y4m_decoder, .is_video = true, .is_timed = true},
    {"mp4", "MP4", .input_extensions = "mov m4v", .recording = &mp4_reader, .encoder_create = mp4_encoder_create,
     .quality = TAKES_EFFORT | TAKES_LEVEL, .is_video = true, .is_timed = true},
    {"webm", "WebM", .input_extensions = "mkv", .recording = &webm_reader, .encoder_create = webm_encoder_create,
     .quality = TAKES_EFFORT | TAKES_LEVEL, .is_video = true, .is_timed = true, .has_alpha = true},
    {"cast", "asciicast", .recording = &cast_reader, .is_text = true, .is_timed = true, .is_last_resort = true},
    {"txt", "text", .input_extensions = "asc text", .still = &txt_still, .is_text = true, .is_default = true},
    {"ans", "ANSI text", .input_extensions = "ansi", .still = &ans_still, .is_text = true},

    /* These are neither read nor written, but such a file is never taken for a scene or for text frames. */
    {"bmp", .title = "BMP"},
    {"tiff", "TIFF", .aliases = "tif"},
    {"avi", "AVI", .is_video = true},
};
/* clang-format on */

size_t format_count(void) {
    return COUNT_OF(formats);
}

const Format *format_at(size_t index) {
    return &formats[index];
}

bool format_has(const Format *format, unsigned abilities) {
    unsigned own = format->quality | (format->decoder && !format->is_video ? CAN_READ : 0) |
                   (format->still ? CAN_WRITE : 0) | (format->encoder_create ? CAN_WRITE | CAN_ANIMATE : 0);
    return (own & abilities) == abilities;
}

Str path_extension(const char *path) {
    const char *dot = strrchr(path + path_folder_length(path), '.');
    return str_from(dot ? dot + 1 : "");
}

bool extension_is_among(Str extension, const char *list) {
    while (list && *list) {
        Str word = {list, strcspn(list, " ")};
        if (str_equal_any_case(extension, word)) {
            return true;
        }
        list += word.length + (list[word.length] == ' ');
    }
    return false;
}

static bool is_named(const Format *format, Str name) {
    return str_is_any_case(name, format->name) || extension_is_among(name, format->aliases);
}

const Format *format_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (format_can_write(&formats[i]) && is_named(&formats[i], name)) {
            return &formats[i];
        }
    }
    return NULL;
}

const Format *format_of_extension(Str extension) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (is_named(&formats[i], extension) || extension_is_among(extension, formats[i].input_extensions)) {
            return &formats[i];
        }
    }
    return NULL;
}

const Format *format_of_path(const char *path) {
    return format_of_extension(path_extension(path));
}

const Format *format_of_content(Str head) {
    Str magic = {head.data, head.length < IMAGE_SNIFF_BYTES ? head.length : IMAGE_SNIFF_BYTES};
    head.length = head.length < FORMAT_SNIFF_BYTES ? head.length : FORMAT_SNIFF_BYTES;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const Format *format = &formats[i];
        if (format->decoder     ? format->decoder->sniff(magic)
            : format->recording ? format->recording->sniff(magic)
                                : format->sniff_drawing && format->sniff_drawing(head)) {
            return format;
        }
    }
    return NULL;
}

const Format *format_of_decoder(const ImageDecoder *decoder, bool is_timed) {
    const Format *found = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].decoder == decoder && (!found || formats[i].is_timed == is_timed)) {
            found = &formats[i];
        }
    }
    return found;
}

const Format *format_default(bool is_text) {
    const Format *format = formats;
    while (!format->is_default || format->is_text != is_text) {
        format++;
    }
    return format;
}

static FormatList list_formats(unsigned abilities, bool by_title) {
    size_t left = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        left += format_has(&formats[i], abilities);
    }
    FormatList list = {""};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (format_has(&formats[i], abilities)) {
            size_t length = strlen(list.text);
            left--;
            snprintf(list.text + length, sizeof list.text - length, "%s%s",
                     by_title ? formats[i].title : formats[i].name,
                     left > 1    ? ", "
                     : left == 1 ? " or "
                                 : "");
        }
    }
    return list;
}

FormatList format_names(unsigned abilities) {
    return list_formats(abilities, false);
}

FormatList format_titles(unsigned abilities) {
    return list_formats(abilities, true);
}
