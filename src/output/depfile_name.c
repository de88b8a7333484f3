#include "output/depfile_name.h"

#include <fnmatch.h>
#include <glob.h>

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

/* Make takes `a[1].png` literally only while there is no `a1.png`. */
static bool is_wildcard_for_others(const char *name) {
    if (!strpbrk(name, "[*?") || fnmatch(name, name, 0) == 0) {
        return false;
    }
    glob_t found;
    bool matches = glob(name, GLOB_NOSORT, NULL, &found) == 0; /* NOLINT(concurrency-mt-unsafe): no `~` */
    globfree(&found);
    return matches;
}

/* NULL for none. */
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
    if (is_wildcard_for_others(name)) {
        return "Make reads it as a wildcard, which matches another file";
    }
    if (is_target && !depfile_name_suits_rule(name)) {
        return "Make reads a target with `%` as a pattern";
    }
    return NULL;
}

bool depfile_name_suits_rule(const char *name) {
    return !strchr(name, '%');
}

bool depfile_name_check(const char *name, bool is_target, Diagnostics *diagnostics) {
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
    if (!depfile_name_suits_rule(name)) {
        report_file(diagnostics, SEVERITY_WARNING, name,
                    "a name with `%%` gets no empty rule in a depfile, so Make stops if the file is deleted");
    }
    return true;
}

void depfile_name_append(Buffer *out, const char *name) {
    for (; *name; name++) {
        if (strchr(" #:", *name) || (*name == '\\' && name[strspn(name, "\\")] == ' ')) {
            buffer_append_byte(out, '\\');
        } else if (*name == '$') {
            buffer_append_byte(out, '$');
        }
        buffer_append_byte(out, *name);
    }
}
