/* Opens a reel's files, and tells images from text by their first bytes. */
#include "reel/file.h"

#include "base/limits.h"
#define CANCEL_STRIDE 64

bool reel_keeps_going(const ReelRequest *request, size_t turn) {
    return turn % CANCEL_STRIDE != 0 || !cancel_requested(request->cancel);
}

static bool report_unreadable(const char *path, const char *cause, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", path, cause);
    return false;
}

bool reel_file_open(const ReelFiles *files, size_t index, ReelFile *file, Diagnostics *diagnostics) {
    *file = (ReelFile){files->paths[index], files->spool, files->spool >= 0, files->compressed};
    if (file->is_borrowed) {
        return true;
    }
    FileStatus status;
    int error = file_status(file->path, &status);
    if (!error && status.kind != FILE_REGULAR) {
        return report_unreadable(file->path,
                                 status.kind == FILE_FOLDER ? "it is a folder, which must be the only input"
                                                            : "it is a pipe or a device, not a regular file",
                                 diagnostics);
    }
    error = error ? error : file_open(file->path, OPEN_NO_WAIT, &file->descriptor);
    return !error || report_unreadable(file->path, read_error_text(error).text, diagnostics);
}

void reel_file_close(ReelFile *file) {
    if (!file->is_borrowed) {
        descriptor_close(file->descriptor);
    }
    file->descriptor = -1;
}

ImageReader *reel_file_reader(const ReelFile *file, ImageTolerance tolerance, Diagnostics *diagnostics) {
    if (!file->compressed) {
        return image_reader_from_file(file->path, file->descriptor, tolerance, diagnostics);
    }
    ByteStream stream;
    if (!spool_open_stream(file->compressed, &stream)) {
        report_no_memory(diagnostics);
        return NULL;
    }
    return image_reader_from_stream(file->path, &stream, tolerance, diagnostics);
}

bool reel_file_read(const ReelFile *file, Buffer *bytes, Diagnostics *diagnostics) {
    ByteStream stream = {0};
    FileStatus status;
    bool ok = file->compressed ? spool_open_stream(file->compressed, &stream)
                               : descriptor_status(file->descriptor, &status) != 0 ||
                                     byte_stream_from_file(&stream, file->descriptor, status.size);
    size_t size = ok && stream.size <= LIMIT_FILE_BYTES ? (size_t)stream.size : 0;
    void *room = size > 0 ? buffer_reserve(bytes, size) : NULL;
    if (room && byte_stream_read(&stream, room, size)) {
        bytes->length += size;
    }
    byte_stream_free(&stream);
    return (ok && !bytes->failed) || report_no_memory(diagnostics);
}

const Format *reel_file_recording(const ReelFile *file, const ReelRequest *request) {
    char bytes[IMAGE_SNIFF_BYTES];
    Str head = {bytes, 0};
    descriptor_read_at(file->descriptor, 0, bytes, sizeof bytes, &head.length);
    const Format *named = format_of_path(file->path), *found = format_of_content(head);
    const Format *format = found && !(named && named->is_text && found->is_text) ? found : named;
    return format && format->recording && !(format->is_text && request->text.is_plain) ? format : NULL;
}

bool reel_report_recording(const char *path, const Format *format, Diagnostics *diagnostics) {
    diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, path,
                                "this %s file is a whole recording, so it cannot be one of a reel's frames",
                                format->title),
                    "give it as the only input");
    return false;
}

bool reel_path_holds_image(const char *path) {
    int descriptor;
    char head[IMAGE_SNIFF_BYTES];
    size_t length = 0;
    if (file_open(path, OPEN_NO_WAIT, &descriptor) == 0) {
        descriptor_read_at(descriptor, 0, head, sizeof head, &length);
        descriptor_close(descriptor);
    }
    return length > 0 && image_sniff((Str){head, length});
}

/* Text can start just as an image does, as the score line "P1 100" does. Only a whole picture settles it. */
static ReelContent try_as_image(const ReelFile *file, Diagnostics *diagnostics) {
    Diagnostics *ignored = diagnostics_create();
    if (!ignored) {
        report_no_memory(diagnostics);
        return CONTENT_UNUSABLE;
    }
    ImageFrame frame;
    ImageReader *reader = reel_file_reader(file, IMAGE_ALLOW_ODDITIES, ignored);
    bool is_image = reader && image_reader_skip(reader, &frame) == IMAGE_FRAME;
    image_reader_free(reader);
    diagnostics_free(ignored);
    return is_image ? CONTENT_IMAGE : CONTENT_TEXT;
}

/* Whether these bytes, in a file that is named as an image, are more likely a damaged one than text. */
static bool looks_damaged(Str head) {
    bool is_utf16 =
        head.length >= 2 && (!memcmp(head.data, "\xff\xfe", 2) || !memcmp(head.data, "\xfe\xff", 2));
    head.length = head.length < IMAGE_SNIFF_BYTES ? head.length : IMAGE_SNIFF_BYTES;
    return head.length < 8 || head.data[0] == '\x89' || (!is_utf16 && memchr(head.data, 0, head.length));
}

ReelContent reel_file_content(const ReelFile *file, Diagnostics *diagnostics) {
    char bytes[FORMAT_SNIFF_BYTES];
    Str head = {bytes, 0};
    int error = descriptor_read_at(file->descriptor, 0, bytes, sizeof bytes, &head.length);
    if (error) {
        report_unreadable(file->path, read_error_text(error).text, diagnostics);
        return CONTENT_UNUSABLE;
    }
    const Format *named = format_of_path(file->path), *found = format_of_content(head);
    const Format *format = found ? found : named;
    if (format && format->recording && !format->is_text) {
        reel_report_recording(file->path, format, diagnostics);
        return CONTENT_UNUSABLE;
    }
    if (named && named->is_text) {
        return image_sniff(head) ? try_as_image(file, diagnostics) : CONTENT_TEXT;
    }
    if (image_sniff(head)) {
        return CONTENT_IMAGE;
    }
    if (format && format->sniff_drawing && image_may_be_drawing(head)) {
        return CONTENT_DRAWING;
    }
    if (image_is_unsupported(head) || (named && (named->is_video || looks_damaged(head)))) {
        image_report_unsupported(file->path, head, diagnostics);
        return CONTENT_UNUSABLE;
    }
    return CONTENT_TEXT;
}

bool reel_report_drawing_mixture(const char *drawing, const char *other, Diagnostics *diagnostics) {
    diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, other,
                                "this is not an SVG, but `%s` is; a reel cannot mix SVG with other frames",
                                drawing),
                    "convert the drawings first, as in `animc %s -o out.png`", drawing);
    return false;
}

bool reel_report_mixture(const char *first, const char *odd, ReelContent odd_content,
                         Diagnostics *diagnostics) {
    if (odd_content == CONTENT_DRAWING) {
        return reel_report_drawing_mixture(odd, first, diagnostics);
    }
    const char *text = odd_content == CONTENT_TEXT ? odd : first;
    const char *image = odd_content == CONTENT_TEXT ? first : odd;
    const Format *named = format_of_path(text);
    if (named && named->recording) {
        return reel_report_recording(text, named, diagnostics);
    }
    report_file(diagnostics, SEVERITY_ERROR, text,
                "this is not an image, but `%s` is; a reel cannot mix text and images", image);
    return false;
}
