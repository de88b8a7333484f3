/* Writes the rules, with each name as Make and Ninja read it. */
#include "output/depfile.h"

#include <errno.h>

#define NINJA_SEPARATORS "&'\"?*<>^`"

static bool has_control_character(const char *name) {
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || *name == '\x7f') {
            return true;
        }
    }
    return false;
}

/* Make drops these before it looks at a name. */
static const char *skip_current_folder(const char *name) {
    while (name[0] == '.' && name[1] == '/') {
        name += 1 + strspn(name + 1, "/");
    }
    return name;
}

static bool is_special_target(const char *name) {
    return name[0] == '.' && name[1] && !name[1 + strspn(name + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")];
}

/* Whether it can stand before a colon. */
static bool name_suits_rule(const char *name) {
    return !strchr(name, '%');
}

/* Why a depfile cannot hold the name; NULL if it can. */
static const char *name_fault(const char *name, bool is_target) {
    char last = name[strlen(name) - 1];
    if (has_control_character(name)) {
        return "it holds a line break or another control character";
    }
    if (strpbrk(name, ";|=")) {
        return "Make reads `;`, `|` and `=` as part of the rule";
    }
    if (strchr(" \\:&", last)) {
        return "a space, `\\`, `:` or `&` at its end would be read as part of the rule";
    }
    if (last == ')' && strchr(name, '(')) {
        return "Make reads it as a member of an archive";
    }
    if (strstr(name, "\\#") || strstr(name, "\\:") || strstr(name, "\\$")) {
        return "Make and Ninja disagree about a backslash before `#`, `:` or `$`";
    }
    if (*skip_current_folder(name) == '~') {
        return "Make reads a leading `~` as a home folder";
    }
    if (is_special_target(skip_current_folder(name))) {
        return "Make reads it as a special target";
    }
    /* Make takes `a[1].png` literally only while there is no `a1.png`. */
    if (wildcard_matches_others(name)) {
        return "Make reads it as a wildcard, which matches another file";
    }
    if (is_target && !name_suits_rule(name)) {
        return "Make reads a target with `%` as a pattern";
    }
    return NULL;
}

/* False, after an error, for a name that would hide changes or break the build. One that only causes needless
 * work gets a warning. */
static bool name_check(const char *name, bool is_target, Diagnostics *diagnostics) {
    const char *fault = name_fault(name, is_target);
    if (fault) {
        diagnostic_hint(
            report_file(diagnostics, SEVERITY_ERROR, name, "a depfile cannot hold this name: %s", fault),
            "rename it, or leave out `--depfile`");
        return false;
    }
    const char *separator = strpbrk(name, NINJA_SEPARATORS);
    if (separator) {
        report_file(diagnostics, SEVERITY_WARNING, name,
                    "Ninja may split this name at the %c in a depfile, and then rebuilds every time",
                    *separator);
    }
    if (!name_suits_rule(name)) {
        report_file(diagnostics, SEVERITY_WARNING, name,
                    "a name with `%%` gets no empty rule in a depfile, so Make stops if the file is deleted");
    }
    return true;
}

static void name_append(Buffer *out, const char *name) {
    for (; *name; name++) {
        if (strchr(" #:", *name) || (*name == '\\' && name[strspn(name, "\\")] == ' ')) {
            buffer_append_byte(out, '\\');
        } else if (*name == '$') {
            buffer_append_byte(out, '$');
        }
        buffer_append_byte(out, *name);
    }
}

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
            ok = name_check(name, true, all->diagnostics) && ok;
            buffer_append_text(out, out->length > 0 ? " " : "");
            name_append(out, name);
        }
    }
    buffer_append_byte(out, ':');
    return ok;
}

static bool folder_holds_output(const Destinations *all, const char *folder) {
    char real[PATH_MAX];
    if (path_resolve(folder, real) != 0) {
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
        ok = name_check(path, false, all->diagnostics) && ok;
        buffer_append_text(out, " \\\n  ");
        name_append(out, path);
        if (name_suits_rule(path)) {
            buffer_append_byte(&empty_rules, '\n');
            name_append(&empty_rules, path);
            buffer_append_text(&empty_rules, ":\n");
        }
    }
    buffer_append_byte(out, '\n');
    buffer_append(out, buffer_str(&empty_rules).data, empty_rules.length);
    bool has_memory = !out->failed && !empty_rules.failed;
    buffer_free(&empty_rules);
    return has_memory ? ok : report_no_memory(all->diagnostics);
}
