#include "output/depfile.h"

#include "output/depfile_name.h"

#include <errno.h>

static bool targets_append(const Destinations *all, size_t output_count, Buffer *out) {
    bool ok = true;
    for (size_t i = 0; i < output_count; i++) {
        const Destination *output = &all->items[i];
        char first[PATH_MAX];
        int error = output->is_sequence ? destination_file(output, output->first_number, first) : 0;
        const char *name = output->is_sequence ? first : output->path;
        if (error) {
            return report_write_failure(all->diagnostics, output->given, error);
        }
        if (!destination_is_stream(output)) {
            ok = depfile_name_check(name, true, all->diagnostics) && ok;
            buffer_append_text(out, out->length > 0 ? " " : "");
            depfile_name_append(out, name);
        }
    }
    buffer_append_byte(out, ':');
    return ok;
}

static bool folder_holds_output(const Destinations *all, const char *folder) {
    char real[PATH_MAX];
    if (path_canonical(folder, real) != 0) {
        return false;
    }
    for (size_t i = 0; i < all->count; i++) {
        const char *output = all->items[i].canonical;
        if (str_is((Str){output, path_folder_length(output) - 1}, real[1] ? real : "")) {
            return true;
        }
    }
    return false;
}

/* Pipes and devices have no age to compare, and a folder that is written to is always the newer. */
static bool is_prerequisite(const Destinations *all, const char *path) {
    Target target;
    int error = target_find(&target, path);
    if (error != EISDIR) {
        return !error && target.kind == TARGET_FILE && strcmp(path, "/dev/stdin") != 0;
    }
    if (folder_holds_output(all, path)) {
        diagnostic_hint(report_file(all->diagnostics, SEVERITY_WARNING, path,
                                    "this folder is also written to, so the depfile leaves it out, and a "
                                    "frame that is added goes unnoticed"),
                        "keep the reel in a folder of its own");
        return false;
    }
    return true;
}

bool depfile_compose(const Destinations *all, size_t output_count, Buffer *out) {
    Buffer empty_rules = {0};
    bool ok = targets_append(all, output_count, out);
    for (size_t i = 0; all->inputs && i < files_count(all->inputs); i++) {
        const char *path = files_path(all->inputs, i);
        if (!is_prerequisite(all, path)) {
            continue;
        }
        ok = depfile_name_check(path, false, all->diagnostics) && ok;
        buffer_append_text(out, " \\\n  ");
        depfile_name_append(out, path);
        if (depfile_name_suits_rule(path)) {
            buffer_append_byte(&empty_rules, '\n');
            depfile_name_append(&empty_rules, path);
            buffer_append_text(&empty_rules, ":\n");
        }
    }
    buffer_append_byte(out, '\n');
    buffer_append(out, buffer_str(&empty_rules).data, empty_rules.length);
    bool has_memory = !out->failed && !empty_rules.failed;
    buffer_free(&empty_rules);
    return has_memory ? ok : report_no_memory(all->diagnostics);
}
