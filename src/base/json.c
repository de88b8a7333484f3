#include "base/json.h"

#include "base/json_check.h"
#include "platform/c_locale.h"

#include <pthread.h>

/* Every cJSON parse writes that library's global error position, so parses take turns. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

cJSON *json_parse(const Source *source, Diagnostics *diagnostics) {
    if (!json_check(source, diagnostics)) {
        return NULL;
    }
    LocaleScope scope = c_locale_enter();
    pthread_mutex_lock(&parser_lock);
    cJSON *tree = cJSON_ParseWithLength(source->text.data, source->text.length + 1);
    pthread_mutex_unlock(&parser_lock);
    c_locale_leave(scope);
    if (!tree) {
        report_no_memory(diagnostics);
    }
    return tree;
}
