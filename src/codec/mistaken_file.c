#include "codec/mistaken_file.h"

static const MistakenFile mistaken_files[] = {
    {"version https://", "a Git LFS pointer",
     .hint = "fetch the file that it stands for with `git lfs pull`"},
    {"<!doctype html", "a web page", "download the file itself, not the page that shows it",
     .is_markup = true},
    {"<?xml", "XML other than SVG", "if it was downloaded, it may be a server's error message",
     .is_markup = true, .may_be_drawing = true},
};

const MistakenFile *mistaken_file_find(Str head) {
    for (size_t i = 0; i < COUNT_OF(mistaken_files); i++) {
        Str start = str_from(mistaken_files[i].start);
        if (head.length >= start.length && str_equal_any_case((Str){head.data, start.length}, start)) {
            return &mistaken_files[i];
        }
    }
    return NULL;
}

void mistaken_file_report(const MistakenFile *mistaken, const char *name, Diagnostics *diagnostics) {
    diagnostic_hint(
        report_file(diagnostics, SEVERITY_ERROR, name, "this is %s, which cannot be read", mistaken->kind),
        "%s", mistaken->hint);
}
