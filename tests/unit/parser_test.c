/* The trees that the parser builds, and its limits. Its messages are tested in tests/language/syntax. */
#include "base/limits.h"
#include "support/ast_text.h"
#include "syntax/parser.h"

#include <setjmp.h>

#include <cmocka.h>

static Arena arena;
static Symbols symbols;
static Diagnostics *diagnostics;
static Buffer tree, text;

static void fail_allocation(void *context, bool over_limit) {
    (void)context;
    fail_msg("out of memory (over the limit: %d)", over_limit);
}

static int set_up(void **state) {
    (void)state;
    arena = (Arena){.on_failure = fail_allocation};
    diagnostics = diagnostics_create();
    return diagnostics ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    arena_free(&arena);
    diagnostics_free(diagnostics);
    buffer_free(&tree);
    buffer_free(&text);
    return 0;
}

static const Source *fresh_source(const char *bytes) {
    arena_reset(&arena);
    symbols = (Symbols){.arena = &arena};
    diagnostics_clear(diagnostics);
    buffer_clear(&tree);
    const Source *source = source_decode(&arena, "test.anim", str_from(bytes), diagnostics);
    assert_non_null(source);
    return source;
}

static const AstFile *parse(const char *bytes) {
    return parse_file(fresh_source(bytes), &symbols, diagnostics);
}

static void assert_errors(size_t count, const char *bytes) {
    if (diagnostics_count(diagnostics) != count) {
        fail_msg("%zu diagnostics for: %.200s", diagnostics_count(diagnostics), bytes);
    }
}

static void assert_expr(const char *bytes, const char *expected) {
    const AstExpr *expr = parse_lone_expression(fresh_source(bytes), &symbols, diagnostics);
    assert_errors(0, bytes);
    ast_text_expr(&tree, expr);
    assert_string_equal(buffer_text(&tree), expected);
    assert_int_equal(expr->span.end - expr->span.start, strlen(bytes));
}

static void assert_tree(const char *bytes, size_t errors, const char *expected) {
    const AstFile *file = parse(bytes);
    assert_errors(errors, bytes);
    ast_text_block(&tree, &file->body);
    assert_string_equal(buffer_text(&tree), expected);
    assert_int_equal(file->has_errors, errors > 0);
    assert_false(file->is_partial);
}

static void test_literals(void **state) {
    (void)state;
    assert_expr("[3, .5, 1e3, 1E-2, 2e+1s, 12px, 250ms, 12f, 90deg, 0.25turn, 1.5rad,]",
                "(list 3 0.5 1000 0.01 20s 12px 250ms 12f 90deg 0.25turn 1.5rad)");
    assert_expr("[640x360, 0.5x.25, 10x0, 1e-999]", "(list 640x360 0.5x0.25 10x0 0)");
    assert_expr("[#f80, #F808, #123456, #12345678]", "(list #ff8800ff #ff880088 #123456ff #12345678)");
    assert_expr("[true, false, self, scene, (1), (1, 2,), [], {}]",
                "(list TRUE FALSE SELF SCENE (brackets 1) (vector 1 2) (list) (record))");
    assert_expr("{ for: 1, \"#\": 2, }", "(record for 1 # 2)");
    assert_expr("[x for i, x in xs if i]", "(each x i x xs i)");
}

static void test_precedence(void **state) {
    (void)state;
    assert_expr("a or b and not c == d + e * -f ^ g",
                "(a or (b and (not (c == (d + (e * (neg (f ^ g))))))))");
    assert_expr("1 - 2 + 3 * 4 / 5 % 6", "(1 - 2 + (3 * 4 / 5 % 6))");
    assert_expr("2^3^-4", "(2 ^ (3 ^ (neg 4)))");
    assert_expr("a ? b ? 1 : 2 : c ? 3 : 4", "(? a (? b 1 2) (? c 3 4))");
    assert_expr("[a != b, a < b, a <= b, a > b, a >= b]",
                "(list (a != b) (a < b) (a <= b) (a > b) (a >= b))");
    assert_expr("-a.in[0](1, 2,)()", "(neg (call (call (index (. a in) 0) 1 2)))");
    assert_expr("[7%3, 7% -3, 7%\n3]", "(list (7 % 3) (7 % (neg 3)) (7 % 3))");
}

static void test_strings(void **state) {
    (void)state;
    assert_expr("\"\\n\\t\\\"\\\\\\{\\}}\\u{1F600} // /*\"", "'\n\t\"\\{}}😀 // /*'");
    assert_expr("\"\"", "''");
    assert_expr("\"a{x}{y:.1f} \\u{e9}\"", "(text 'a' x y:_0.1f ' é')");
    assert_expr("\"{x:03d}{x:>8}{x:^9,.2f}{x:}\"", "(text x:_z3.-1d x:>8.-1_ x:^9,.2f x)");
    assert_expr("\"{c ? \"}{a}\" : \":\":<4}# 'it\"", "(text (? c (text '}' a) ':'):<4.-1_ '# 'it')");
    assert_expr("\"{{a: 1}.a}{keys { 0s: 1 }}\"", "(text (. (record a 1) a) (keys 0 _ {key 0s 1 _}))");
    assert_expr("\"{f(1,\n2) +\n3}\"", "(text ((call f 1 2) + 3))");
}

static void test_raw_strings(void **state) {
    (void)state;
    assert_expr("\"\"\"\n    a\n\n      {b}\\n\n    \"\"\"", "'a\n\n  {b}\\n'");
    assert_expr("\"\"\" \n\ta\n\n\t\"\"\"", "'a\n'");
    assert_expr("\"\"\"  a \"b\" \"\"\"", "'  a \"b\" '");
    assert_expr("\"\"\" a\n  b\n \"\"\"", "' a\n b'");
    assert_expr("\"\"\"\n a\n b\"\"\"", "' a\n b'");
    assert_expr("[\"\"\"\"\"\", \"\"\"\n  \"\"\"]", "(list '' '')");
}

static void test_names_and_spaces(void **state) {
    (void)state;
    assert_expr("[cafe\xcc\x81, мяч, 球_2, गेंद, lets]", "(list caf\xc3\xa9 мяч 球_2 गेंद lets)");
    assert_expr("1\xc2\xa0+\t\xe2\x80\xaf\x32", "(1 + 2)");
    assert_tree("\xef\xbb\xbfx: 1\r\ny: 2\rz : 3", 0, "{set x 1; set y 2; set z 3}");
}

static void test_statements(void **state) {
    (void)state;
    assert_tree("", 0, "{}");
    assert_tree(";import \"a\";; param p = 1\nfn f(a, b = 2,) = a", 0,
                "{import a; param p 1; fn f a _ b 2 a}");
    assert_tree("component A {}\ncomponent B(c)\n{}\nscene\n{}", 0,
                "{component A {}; component B c _ {}; scene {}}");
    assert_tree("a\n{ state: 1; state b {}; state \"c d\" {}; loop: x }", 0,
                "{node a _ {set state 1; node state b {}; node state c d quoted {}; set loop x}}");
    assert_tree("for k,\n r in [{a: 1}] { }", 0, "{for k r (list (record a 1)) {}}");
    assert_tree("if a {}\nelse if b {} else\n{}\nelif {}", 0,
                "{if a {} chained {if b {} {}}; node elif _ {}}");
    assert_tree("assert at at at,\n\"m\"; assert b", 0, "{assert at at 'm'; assert b _ _}");
}

static void test_motion(void **state) {
    (void)state;
    assert_tree("timeline loop { x -> over over over with with; mark.x = 1; mark m; wait -1; at (2) }", 0,
                "{timeline loop {step x over over with; step (. mark x) 1 _ _; mark m _; wait (neg 1); at "
                "(brackets 2)}}");
    assert_tree("timeline { together { for i in r { sequence { if i { wait[i] = 1 } } } } }", 0,
                "{timeline {together {for _ i r {sequence {if i {step (index wait i) 1 _ _} _}}}}}");
    assert_expr("keys pingpong with steps(2) { a + 1s: b ? 1 : 2 with e; let c = 1; if c { c: 2 } }",
                "(keys 2 (call steps 2) {key (a + 1s) (? b 1 2) e; let c 1; if c {key c 2 _} _})");
}

static void test_line_breaks(void **state) {
    (void)state;
    assert_tree("x:\n1 +\n2 ?\na :\nnot\nb\ny: 1", 0, "{set x (? (1 + 2) a (not b)); set y 1}");
    assert_tree("x: c ?\na:\nb", 0, "{set x (? c a b)}");
    assert_tree("x: (1\n+ 2)\ny: {\na\n: 1\n}", 0, "{set x (brackets (1 + 2)); set y (record a 1)}");
    assert_tree("x: (keys loop {\n0: 1\n-1: 2\n}\n+ 1)", 0,
                "{set x (brackets ((keys 1 _ {key 0 1 _; key (neg 1) 2 _}) + 1))}");
    assert_tree("x: 1 /*\n*/ y: 2 /* /* */ + 1", 0, "{set x 1; set y (2 + 1)}");
    assert_tree("x: a.or\ny: 7%\n2", 0, "{set x (. a or); set y (7 % 2)}");
    assert_tree("if a and\nb {}", 0, "{if (a and b) {} _}");
    assert_tree("a {\nb {\n    x: 1\n  }\n     }", 0, "{node a _ {node b _ {set x 1}}}");
}

static void test_comments_and_spans(void **state) {
    (void)state;
    const AstFile *file = parse("// one\ndot /* two */ a { x: \"//{1 /* three */}\" } // four");
    static const char *const comments[] = {"// one", "/* two */", "/* three */", "// four"};
    assert_int_equal(file->comment_count, COUNT_OF(comments));
    for (size_t i = 0; i < COUNT_OF(comments); i++) {
        assert_true(str_is(span_text(file->comments[i]), comments[i]));
    }
    const AstItem *node = file->body.items[0];
    assert_true(str_is(span_text(node->span), "dot /* two */ a { x: \"//{1 /* three */}\" }"));
    assert_true(str_is(span_text(node->node.name.span), "a"));
    assert_true(str_is(span_text(node->node.body->span), "{ x: \"//{1 /* three */}\" }"));
    assert_true(str_is(span_text(node->node.body->items[0]->span), "x: \"//{1 /* three */}\""));
}

static void test_plain_mistakes_give_the_intended_tree(void **state) {
    (void)state;
    assert_tree("a { x = 1; y 2 z: 3, font-size: 4 }", 5,
                "{node a _ {set x 1; set y 2; set z 3; set font_size 4}}");
    assert_tree("x: !a && b ** 2 s || 'c' # d", 7, "{set x (((not a) and (b ^ 2s)) or 'c')}");
    assert_tree("x: f(*) + [1 2]\ny: 1 +\nz: 50%\nw: 0,5", 5,
                "{set x (ERROR + ERROR); set y ERROR; set z ERROR; set w ERROR}");
    assert_true(parse("let = 1")->is_partial);
    assert_true(parse("a { x: 1")->is_partial);
    assert_true(parse("a { x: @ y: 1 }")->is_partial);
}

static void repeat(const char *part, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&text, part);
    }
}

static const AstFile *parse_nested(const char *const parts[4], size_t depth) {
    buffer_clear(&text);
    repeat(parts[0], 1);
    repeat(parts[1], depth);
    repeat(parts[2], 1);
    repeat(parts[3], depth);
    return parse(buffer_text(&text));
}

static void test_nesting_limit(void **state) {
    (void)state;
    static const char *const forms[][4] = {
        {"x: ", "(", "1", ")"},
        {"x: ", "[", "1", "]"},
        {"x: ", "{a:", "1", "}"},
        {"x: ", "f(", "1", ")"},
        {"x: ", "a[", "1", "]"},
        {"x: ", "-", "1", ""},
        {"x: ", "not ", "a", ""},
        {"x: ", "2^", "1", ""},
        {"x: ", "a ? 1 : ", "1", ""},
        {"x: ", "a ? ", "1", " : 1"},
        {"x: ", "", "a", ".b"},
        {"x: ", "", "a", "[0]"},
        {"x: ", "", "a", "()"},
        {"x: ", "\"{", "1", "}\""},
        {"x: ", "keys { 0: ", "1", "}"},
        {"x: ", "keys with ", "a", " {}"},
        {"", "a {", "x: 1", "}"},
        {"", "for i in a {", "", "}"},
        {"if a {}", "", "", " else if a {}"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t limit =
            i + 1 < COUNT_OF(forms) ? LIMIT_NESTING : LIMIT_NESTING - 1; /* its first `if` counts too */
        assert_false(parse_nested(forms[i], limit)->has_errors);
        for (size_t depth = limit + 1; depth < 100000; depth *= 300) {
            assert_true(parse_nested(forms[i], depth)->is_partial);
            assert_errors(1, buffer_text(&text));
            assert_non_null(strstr(diagnostics_at(diagnostics, 0)->message, "256 levels"));
            assert_int_equal(diagnostics_at(diagnostics, 0)->place.line, 1);
        }
    }
    /* Chains that wrap each other add up, and a flat sum costs nothing. */
    assert_true(parse_nested((const char *[]){"x: ", "(", "a", ".b.b.b)"}, 100)->is_partial);
    assert_false(parse_nested((const char *[]){"x: ", "a.b + ", "1", ""}, 100000)->has_errors);
}

static void test_string_limit(void **state) {
    (void)state;
    static const char *const quotes[] = {"\"", "\"\"\""};
    for (size_t i = 0; i < 4; i++) {
        size_t length = LIMIT_STRING_BYTES + i % 2;
        buffer_clear(&text);
        buffer_format(&text, "x: %s", quotes[i / 2]);
        memset(buffer_reserve(&text, length), 'a', length);
        text.length += length;
        buffer_append_text(&text, quotes[i / 2]);
        assert_int_equal(parse(buffer_text(&text))->has_errors, i % 2);
    }
}

/* Whatever the damage, the parse ends, errors are flagged, and the tree can be walked. */
static void test_damaged_sources(void **state) {
    (void)state;
    static const char whole[] =
        "import \"a\"\nfn f(a, b = 2) = [x.y[0] for x in a if not b]\ncomponent C(d) {\n  state \"s\" { x: "
        "(1, 2s) }\n"
        "  if a { y: \"\\u{e9}{a ? \"{b}\" : 1:.1f}\" } else if b { z: { k: #fff, \"j\": 2x2 } }\n}\n"
        "timeline loop {\n  for i, j in a { a.b -> keys with e { 0s: 1 } over 1s with e; mark m }\n}\n"
        "assert \"\"\"\n a\n \"\"\" at -2^2, \"m\" /* c */";
    static const char insertions[] = "\"{}()[]:;,.\n#\\'@=%?";
    assert_false(parse(whole)->has_errors);
    for (int at = 0; whole[at]; at++) {
        for (size_t i = 0; i <= sizeof insertions; i++) {
            bool inserts = i < strlen(insertions);
            buffer_clear(&text);
            buffer_format(&text, "%.*s%.*s%s", at, whole, inserts, inserts ? insertions + i : "",
                          i == sizeof insertions ? "" : whole + at + !inserts);
            const AstFile *file = parse(buffer_text(&text));
            assert_int_equal(file->has_errors, diagnostics_total(diagnostics, SEVERITY_ERROR) > 0);
            ast_text_block(&tree, &file->body);
            assert_true(file->has_errors || (!file->is_partial && !strstr(buffer_text(&tree), "ERROR")));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_literals),
        cmocka_unit_test(test_precedence),
        cmocka_unit_test(test_strings),
        cmocka_unit_test(test_raw_strings),
        cmocka_unit_test(test_names_and_spaces),
        cmocka_unit_test(test_statements),
        cmocka_unit_test(test_motion),
        cmocka_unit_test(test_line_breaks),
        cmocka_unit_test(test_comments_and_spans),
        cmocka_unit_test(test_plain_mistakes_give_the_intended_tree),
        cmocka_unit_test(test_nesting_limit),
        cmocka_unit_test(test_string_limit),
        cmocka_unit_test(test_damaged_sources),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
