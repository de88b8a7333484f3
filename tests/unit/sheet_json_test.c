#include "codec/sheet/json.h"
#include "support/diagnostic_checks.h"

/* Documents here use ' for ". */
#define DOT "{'frame':{'x':0,'y':0,'w':1,'h':1}}"
#define ONE_FRAME(members) "{'frames':{'a':{'frame':{'x':0,'y':0,'w':4,'h':2}," members "}}}"
#define WITH_TAGS(tags) "{'frames':[" DOT "," DOT "," DOT "],'meta':{'frameTags':[" tags "]}}"

static const Pixmap image = {16, 8, NULL};

typedef struct {
    Reporting *reporting;
    const char *pack;
    int images, packs;
} Library;

static const Source *source_of(Reporting *reporting, const char *name, const char *text) {
    char *json = arena_copy(&reporting->arena, text, strlen(text) + 1);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return source_decode(&reporting->arena, name, str_from(json), reporting->diagnostics);
}

static const Pixmap *give_image(void *context, SheetLink link) {
    (void)link;
    ((Library *)context)->images++;
    return &image;
}

static const Source *give_pack(void *context, SheetLink link) {
    Library *library = context;
    library->packs++;
    return source_of(library->reporting, link.written, library->pack);
}

static const Sheet *parse_into(Library *library, Arena *arena, const char *text) {
    SheetLoader loader = {arena, arena, library->reporting->diagnostics, give_image, give_pack, library};
    return sheet_from_json(&loader, source_of(library->reporting, "s.json", text));
}

static const Sheet *parse(Reporting *reporting, const char *text) {
    const Sheet *sheet = parse_into(&(Library){.reporting = reporting}, &reporting->arena, text);
    assert_non_null(sheet);
    return sheet;
}

static void assert_at(Vec2 point, double x, double y) {
    assert_true(point.x == x && point.y == y);
}

static void frames_keep_document_order(void **state) {
    const Sheet *sheet = parse(*state, "{'frames':{'b':{'frame':{'x':3,'y':0,'w':1,'h':1},'duration':250},"
                                       "'':" DOT ",'b':" DOT "},'animations':{'go':['b','','b']}}");
    assert_int_equal(sheet->count, 3);
    assert_int_equal(sheet->frames[0].piece.area.left, 3);
    assert_true(sheet->frames[0].duration == 0.25 && sheet->frames[1].duration == 0);
    assert_true(str_is(sheet->frames[2].name, "b"));
    assert_memory_equal(sheet->tags[0].frames, ((uint32_t[]){0, 1, 0}), 3 * sizeof(uint32_t));
    assert_string_equal(reporting_take(*state), "");
}

static void rotation_and_trimming_are_undone(void **state) {
    const SheetFrame *frame =
        parse(*state, ONE_FRAME("'rotated':true,'trimmed':true,'sourceSize':{'w':9,'h':7},"
                                "'spriteSourceSize':{'x':3,'y':1,'w':4,'h':2}"))
            ->frames;
    assert_memory_equal(&frame->piece.area, (&(Rect){0, 0, 2, 4}), sizeof(Rect));
    assert_at(frame->size, 9, 7);
    assert_at(matrix_apply(&frame->place, (Vec2){2, 0}), 3, 1);
    assert_at(matrix_apply(&frame->place, (Vec2){0, 4}), 7, 3);
}

static void offsets_of_an_untrimmed_frame_are_ignored(void **state) {
    const SheetFrame *frame = parse(*state, ONE_FRAME("'trimmed':false,'sourceSize':{'w':4,'h':2},"
                                                      "'spriteSourceSize':{'x':3,'y':1,'w':4,'h':2}"))
                                  ->frames;
    assert_at(matrix_apply(&frame->place, (Vec2){0, 0}), 0, 0);
}

static void inner_padding_is_left_out(void **state) {
    const SheetFrame *frame =
        parse(*state, "{'frames':[{'frame':{'x':0,'y':0,'w':7,'h':6},'trimmed':true,"
                      "'sourceSize':{'w':4,'h':2},'spriteSourceSize':{'x':1,'y':0,'w':3,'h':2}}]}")
            ->frames;
    assert_memory_equal(&frame->piece.area, (&(Rect){2, 2, 5, 4}), sizeof(Rect));
}

static void tags_keep_direction_and_repeat(void **state) {
    const Sheet *sheet =
        parse(*state, WITH_TAGS("{'name':'a','from':1,'to':2,'direction':'pingpong_reverse','repeat':'3'},"
                                "{'name':'b','from':0,'to':0,'repeat':2},{'name':'a','from':0,'to':1}"));
    assert_int_equal(sheet->tag_count, 2);
    const SheetTag *a = &sheet->tags[0], *b = &sheet->tags[1];
    assert_true(a->count == 2 && a->frames[0] == 1 && a->reverse && a->pingpong && a->repeat == 3);
    assert_true(b->count == 1 && !b->reverse && !b->pingpong && b->repeat == 2);
    assert_holds(reporting_take(*state), "tag 2 (\"a\"): an earlier one has the same name");
}

static void sorted_keys_under_tags_warn(void **state) {
#define TAGGED(first, second)                                                                                \
    "{'frames':{'" first "':" DOT ",'" second "':" DOT                                                       \
    "},'meta':{'frameTags':[{'name':'t','from':0,'to':1}]}}"
    parse(*state, TAGGED("run 9.ase", "run 10.ase"));
    parse(*state, TAGGED("run 9.ase", "sit 0.ase"));
    parse(*state, TAGGED("run 1.ase", "run 1.ase"));
    assert_string_equal(reporting_take(*state), "");
    parse(*state, TAGGED("run 10.ase", "run 2.ase"));
    assert_holds(reporting_take(*state), "\"run 2.ase\" comes after \"run 10.ase\"");
}

static const char needs_pack[] =
    "{'frames':{'a':" DOT "},'animations':{'go':['c','a','c']},"
    "'meta':{'related_multi_packs':['1.json','2.json'],'frameTags':[{'name':'t','from':0,'to':0}]}}";
static const char pack[] = "{'frames':{'b':" DOT ",'c':" DOT "}}";

static void packs_are_read_only_when_needed(void **state) {
    Library library = {.reporting = *state, .pack = pack};
    const Sheet *sheet = parse_into(&library, &library.reporting->arena, needs_pack);
    assert_true(library.packs == 1 && library.images == 2 && sheet->count == 2);
    assert_true(str_is(sheet->frames[1].name, "c"));
    assert_memory_equal(sheet->tags[1].frames, ((uint32_t[]){1, 0, 1}), 3 * sizeof(uint32_t));
}

static void a_full_arena_is_reported(void **state) {
    Library library = {.reporting = *state, .pack = pack};
    size_t failures = 0;
    for (bool parsed = false; !parsed; failures += !parsed) {
        Arena arena = {.limit = 16 * (failures + 1)};
        parsed = parse_into(&library, &arena, needs_pack) != NULL;
        assert_int_equal(strstr(reporting_take(*state), "memory") == NULL, parsed);
        arena_free(&arena);
    }
    assert_true(failures > 10);
}

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"[]", "not a sprite sheet"},
        {"{'frames':3}", "\"frames\" must be an object or an array, not a number"},
        {"{'frames':[]}", "the sheet has no frames"},
        {"{'textures':[]}", "the sheet has no frames"},
        {"{'textures':[{}]}", "texture 0: \"frames\" is missing"},
        {"{'frames':[" DOT ",7]}", "frame 1: expected an object, not a number"},
        {"{'frames':[{'filename':'f'}]}", "frame 0 (\"f\"): \"frame\" is missing"},
        {"{'frames':[{'frame':{'x':0,'y':0,'w':0,'h':1}}]}", "\"w\" must be a whole number from 1"},
        {"{'frames':[{'frame':{'x':0.5,'y':0,'w':1,'h':1}}]}", "not 0.5"},
        {"{'frames':[{'frame':{'x':1e300,'y':0,'w':1,'h':1}}]}", "\"x\" must be a whole number"},
        {"{'frames':[{'frame':{'x':'0','y':0,'w':1,'h':1}}]}", "\"x\" must be a number, not a string"},
        {"{'frames':[{'frame':{'x':16,'y':0,'w':1,'h':1}}]}", "reach outside the 16x8 image"},
        {"{'frames':[{'frame':{'x':0,'y':0,'w':9,'h':1},'rotated':true}]}", "1x9 pixels at (0, 0) reach"},
        {ONE_FRAME("'duration':0"), "\"duration\" must be from 1"},
        {ONE_FRAME("'duration':1e12"), "\"duration\" must be from 1"},
        {ONE_FRAME("'duration':1,'duration':2"), "\"duration\" appears twice"},
        {ONE_FRAME("'rotated':'no'"), "must be a boolean"},
        {ONE_FRAME("'trimmed':true"), "\"spriteSourceSize\" is missing"},
        {ONE_FRAME("'sourceSize':{'w':2,'h':2}"), "don't fit its \"sourceSize\" of 2x2"},
        {ONE_FRAME("'sourceSize':{'w':99999,'h':99999}"), "passes the limit"},
        {WITH_TAGS("{'name':'a','from':1,'to':3}"),
         "tag 0 (\"a\"): it runs from frame 1 to 3, past the last"},
        {WITH_TAGS("{'name':'a','from':0,'to':-1}"), "before the first frame"},
        {WITH_TAGS("{'name':'a','from':2,'to':1}"), "ends at frame 1, before it starts"},
        {WITH_TAGS("{'from':0,'to':1}"), "tag 0: \"name\" is missing"},
        {WITH_TAGS("{'name':'a','from':0,'to':1,'direction':'up'}"), "not \"up\""},
        {WITH_TAGS("{'name':'a','from':0,'to':1,'repeat':'3x'}"), "not \"3x\""},
        {"{'frames':{'run1':" DOT "},'animations':{'go':['run2']}}", "did you mean \"run1\"?"},
        {"{'frames':{'a':" DOT "},'animations':{'go':[0]}}", "animation 0 (\"go\"): expected a string"},
    };
    Library library = {.reporting = *state};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(parse_into(&library, &library.reporting->arena, cases[i][0]));
        assert_int_equal(diagnostics_count(library.reporting->diagnostics), 1);
        const char *reported = reporting_take(*state);
        assert_holds(reported, "s.json");
        assert_holds(reported, cases[i][1]);
    }
}

static void mistakes_point_at_the_nearest_key(void **state) {
    static const char *const cases[][2] = {
        {"{'a':1,'frames':3}", "s.json:1:8: error"},
        {"{'frames':[{'filename':'f'}]}", "s.json:1:13: error"},
        {"{'a':1,'frames':[{}]}", "s.json:1:8: error"},
        {"[]", "s.json: error"},
    };
    Library library = {.reporting = *state};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(parse_into(&library, &library.reporting->arena, cases[i][0]));
        assert_holds(reporting_take(*state), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(frames_keep_document_order),
        REPORTING_TEST(rotation_and_trimming_are_undone),
        REPORTING_TEST(offsets_of_an_untrimmed_frame_are_ignored),
        REPORTING_TEST(inner_padding_is_left_out),
        REPORTING_TEST(tags_keep_direction_and_repeat),
        REPORTING_TEST(sorted_keys_under_tags_warn),
        REPORTING_TEST(packs_are_read_only_when_needed),
        REPORTING_TEST(a_full_arena_is_reported),
        REPORTING_TEST(mistakes_are_named),
        REPORTING_TEST(mistakes_point_at_the_nearest_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
