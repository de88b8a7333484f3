#include "check/special_functions.h"

#include "check/loading.h"

static Term check_data(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return load_file(checker, check_expr(checker, args[0], NULL), load_json);
}

const SpecialFunction special_functions[] = {
    {"data", 1, check_data, "Data", "data(\"file.json\")", "A JSON file as lists, records and values."},
    {0},
};
