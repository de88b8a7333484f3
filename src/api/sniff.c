#include "api/sniff.h"

#include "base/limits.h"
#include "codec/image_reader.h"
#include "reel/listing.h"
#include "reel/names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_STEP ((size_t)64 << 10)

bool path_names_scene(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && equal_in_any_case(str_from(extension), str_from(".anim"));
}

/* Stops at the end, or once it holds `size` bytes. Returns 0 or the cause of failure. */
static int sniff_read(Sniff *sniff, size_t size) {
    while (sniff->bytes.length < size) {
        size_t left = size - sniff->bytes.length;
        size_t step = left < READ_STEP ? left : READ_STEP;
        void *room = buffer_reserve(&sniff->bytes, step);
        if (!room) {
            return ENOMEM;
        }
        ssize_t got = read(sniff->descriptor, room, step);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return got == 0 ? 0 : errno;
        }
        sniff->bytes.length += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

static void sniff_close(Sniff *sniff) {
    if (sniff->owns_descriptor && sniff->descriptor >= 0) {
        close(sniff->descriptor);
    }
    sniff->descriptor = -1;
}

/* Pictures of a kind that cannot be read count too, since the reel's error says what they are. */
static bool sniff_finds_pictures(Sniff *sniff, const char *path, bool is_regular) {
    sniff->owns_descriptor = strcmp(path, "-") != 0;
    sniff->descriptor = sniff->owns_descriptor ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
    if (sniff->descriptor < 0) {
        return false;
    }
    sniff->error = sniff_read(sniff, IMAGE_SNIFF_BYTES);
    sniff->ended = !sniff->error && sniff->bytes.length < IMAGE_SNIFF_BYTES;
    Str head = buffer_str(&sniff->bytes);
    bool found = image_sniff(head) || image_foreign_kind(head);
    /* A stream that has ended is still open, so that a named pipe is not waited on again. */
    if (is_regular || (sniff->error && head.length == 0)) {
        sniff_close(sniff);
        sniff->bytes.length = 0;
    }
    return found;
}

InputKind sniff_input(Sniff *sniff, const char *path, bool text_is_reel) {
    *sniff = (Sniff){.descriptor = -1};
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0) {
        return reel_is_pattern(path) && !path_names_scene(path) ? INPUT_REEL : INPUT_SCENE;
    }
    if (path_names_scene(path)) {
        return INPUT_SCENE;
    }
    /* An empty or damaged image is no scene either. */
    ExtensionKind extension = path_extension_kind(path);
    bool is_reel = S_ISDIR(status.st_mode) || sniff_finds_pictures(sniff, path, S_ISREG(status.st_mode)) ||
                   text_is_reel || extension == EXTENSION_TEXT || extension == EXTENSION_IMAGE;
    return is_reel ? INPUT_REEL : INPUT_SCENE;
}

bool sniff_read_rest(Sniff *sniff, const char *name, Diagnostics *diagnostics) {
    int error = sniff->ended || sniff->error ? sniff->error : sniff_read(sniff, LIMIT_FILE_BYTES + 1);
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    if (error) {
        char cause[128];
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", name,
                    strerror_r(error, cause, sizeof cause));
        return false;
    }
    if (sniff->bytes.length > LIMIT_FILE_BYTES) {
        report_file(diagnostics, SEVERITY_ERROR, NULL,
                    "cannot read `%s`: it is larger than the limit of %zu MiB", name, LIMIT_FILE_BYTES >> 20);
        return false;
    }
    return true;
}

void sniff_free(Sniff *sniff) {
    sniff_close(sniff);
    buffer_free(&sniff->bytes);
}
