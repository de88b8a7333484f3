#include "reel/file.h"

#include "reel/names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
#define CANCEL_STRIDE 64

const char *reel_error_text(int error) {
    switch (error) {
    case ENOENT:
        return "no such file or folder";
    case EACCES:
        return "permission denied";
    case ENOSPC:
        return "the disk is full";
    default:
        return strerror(error);
    }
}

bool reel_keeps_going(const ReelRequest *request, size_t turn) {
    return turn % CANCEL_STRIDE != 0 || !cancel_requested(request->cancel);
}

static bool report_unreadable(const char *path, const char *cause, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", path, cause);
    return false;
}

bool reel_file_open(const ReelFiles *files, size_t index, ReelFile *file, Diagnostics *diagnostics) {
    *file = (ReelFile){files->paths[index], files->spool, files->spool >= 0};
    if (file->is_borrowed) {
        return true;
    }
    struct stat status;
    if (stat(file->path, &status) != 0) {
        return report_unreadable(file->path, reel_error_text(errno), diagnostics);
    }
    if (!S_ISREG(status.st_mode)) {
        return report_unreadable(file->path,
                                 S_ISDIR(status.st_mode) ? "it is a folder, which must be the only input"
                                                         : "it is a pipe or a device, not a regular file",
                                 diagnostics);
    }
    file->descriptor = open(file->path, OPEN_FLAGS);
    return file->descriptor >= 0 || report_unreadable(file->path, reel_error_text(errno), diagnostics);
}

void reel_file_close(ReelFile *file) {
    if (file->descriptor >= 0 && !file->is_borrowed) {
        close(file->descriptor);
    }
    file->descriptor = -1;
}

bool reel_path_holds_image(const char *path) {
    int descriptor = open(path, OPEN_FLAGS);
    if (descriptor < 0) {
        return false;
    }
    char head[IMAGE_SNIFF_BYTES];
    ssize_t length = pread(descriptor, head, sizeof head, 0);
    close(descriptor);
    return length > 0 && image_sniff((Str){head, (size_t)length});
}

/* A score line such as "P1 100" starts just as a Netpbm file does, so only a whole picture settles it. */
static ReelContent try_as_image(const ReelFile *file, Diagnostics *diagnostics) {
    Diagnostics *ignored = diagnostics_create();
    if (!ignored) {
        report_no_memory(diagnostics);
        return CONTENT_UNUSABLE;
    }
    ImageFrame frame;
    ImageReader *reader = image_reader_from_file(file->path, file->descriptor, ignored);
    bool is_image = reader && image_reader_skip(reader, &frame) == IMAGE_FRAME;
    image_reader_free(reader);
    diagnostics_free(ignored);
    return is_image ? CONTENT_IMAGE : CONTENT_TEXT;
}

/* Whether these bytes, in a file that is named as an image, are more likely the ruin of one than text. */
static bool looks_ruined(Str head) {
    bool is_utf16 =
        head.length >= 2 && (!memcmp(head.data, "\xff\xfe", 2) || !memcmp(head.data, "\xfe\xff", 2));
    return head.length < 8 || head.data[0] == '\x89' || (!is_utf16 && memchr(head.data, 0, head.length));
}

ReelContent reel_file_content(const ReelFile *file, Diagnostics *diagnostics) {
    char bytes[IMAGE_SNIFF_BYTES];
    ssize_t length = pread(file->descriptor, bytes, sizeof bytes, 0);
    if (length < 0) {
        report_unreadable(file->path, reel_error_text(errno), diagnostics);
        return CONTENT_UNUSABLE;
    }
    Str head = {bytes, (size_t)length};
    ExtensionKind extension = path_extension_kind(file->path);
    if (image_sniff(head)) {
        return extension == EXTENSION_TEXT && bytes[0] == 'P' ? try_as_image(file, diagnostics)
                                                              : CONTENT_IMAGE;
    }
    if ((extension != EXTENSION_TEXT && image_foreign_kind(head)) ||
        (extension == EXTENSION_IMAGE && looks_ruined(head))) {
        image_report_foreign(file->path, head, diagnostics);
        return CONTENT_UNUSABLE;
    }
    return CONTENT_TEXT;
}

bool reel_report_mixture(const char *first, const char *odd, ReelContent odd_content,
                         Diagnostics *diagnostics) {
    const char *text = odd_content == CONTENT_TEXT ? odd : first;
    const char *image = odd_content == CONTENT_TEXT ? first : odd;
    report_file(diagnostics, SEVERITY_ERROR, text,
                "this is not an image, but `%s` is; a reel cannot mix text and images", image);
    return false;
}
