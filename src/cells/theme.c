#include "cells/theme.h"
bool theme_load(const char *name, Files *files, Theme *theme, Diagnostics *diagnostics) {
    (void)name;
    (void)files;
    (void)theme;
    (void)diagnostics;
    return false;
}
const char *theme_name_at(size_t index) {
    (void)index;
    return NULL;
}
