/* Images and sprite sheets that a scene names. */
#ifndef ANIM_CHECK_IMAGES_H
#define ANIM_CHECK_IMAGES_H

#include "check/checker.h"
#include "codec/sheet/sheet.h"

/* A file's name to a constant whose `internal` is its Sheet. Each file is decoded once. */
Term load_sheet(Checker *checker, Term name);
/* Sets the cells across and down a plain image. Reports, at `cell`, any other file or a cell that doesn't fit
 * it. */
bool sheet_grid(Checker *checker, const Sheet *sheet, Term cell, int *columns, int *rows);

#endif
