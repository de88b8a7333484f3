/* Keeps the host program's locale away from the C library's number conversions, on this thread only. */
#ifndef ANIM_PLATFORM_C_LOCALE_H
#define ANIM_PLATFORM_C_LOCALE_H

#include <locale.h>

typedef struct {
    locale_t plain, previous;
} LocaleScope;

/* The "C" locale is built into the C library, so this allocates nothing. */
static inline LocaleScope c_locale_enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (LocaleScope){plain, uselocale(plain)};
}

static inline void c_locale_leave(LocaleScope scope) {
    uselocale(scope.previous);
    if (scope.plain) {
        freelocale(scope.plain);
    }
}

#endif
