/* The checker's errors, hints and limits. */
#include "check/checker.h"

#include "check/expand/library.h"

#include <stdio.h>

#define MOST_TRAIL_STEPS 6
/* A mistake in a loop is shown once, but found on every pass. */
#define MOST_ERRORS 100000
/* Syntax, calls and components may each nest 256 deep; together they must still fit the C stack. */
#define MOST_DEPTH 2048
/* Pairs of letters compared while looking for what was meant. */
#define MOST_SUGGESTION_WORK 100000000

/* The first step of the trail from `scope` on. Those within the standard library would stand between the
 * author and their own line. */
static const Scope *authors_step(const Checker *checker, const Scope *scope) {
    while (scope &&
           (scope->kind == SCOPE_BLOCK || !scope->site.symbol || library_holds(checker, scope->site.span))) {
        scope = scope->from;
    }
    return scope;
}

static void add_trail(const Checker *checker, Diagnostic *diagnostic, const Scope *scope) {
    for (int steps = 0; diagnostic && scope && steps < MOST_TRAIL_STEPS;
         scope = authors_step(checker, scope->from)) {
        const char *name = scope->site.symbol->text.data;
        steps++;
        if (scope->kind == SCOPE_PASS) {
            diagnostic_trail(diagnostic, scope->site.span, "in pass %zu of the loop over `%s`",
                             scope->pass + 1, name);
        } else if (scope->kind == SCOPE_FILE) {
            diagnostic_trail(diagnostic, scope->site.span, "in the import of \"%s\"", name);
        } else {
            diagnostic_trail(diagnostic, scope->site.span, "in this %s of `%s`",
                             scope->kind == SCOPE_CALL ? "call" : "instance", name);
        }
    }
}

/* A mistake that shows within the standard library is reported where the author used the library. */
__attribute__((format(printf, 4, 0))) static Diagnostic *
report_with_trail(Checker *checker, Severity severity, Span span, const char *format, va_list arguments) {
    const Scope *step = authors_step(checker, checker->context.scope);
    bool moved = step && step->kind != SCOPE_FILE && library_holds(checker, span);
    Diagnostic *diagnostic =
        vreport(checker->diagnostics, severity, moved ? step->site.span : span, format, arguments);
    if (moved) {
        diagnostic_trail(diagnostic, span, "within `%s`", step->site.symbol->text.data);
        step = authors_step(checker, step->from);
    }
    add_trail(checker, diagnostic, step);
    return diagnostic;
}

Diagnostic *checker_error(Checker *checker, Span span, const char *format, ...) {
    Span explained = checker->explained;
    if (span.source == explained.source && span.start > explained.start && span.end <= explained.end) {
        return NULL;
    }
    va_list arguments;
    va_start(arguments, format);
    checker->constants.operations +=
        (size_t)vsnprintf(NULL, 0, format, arguments) / 2; /* it may quote a long string */
    va_end(arguments);
    va_start(arguments, format);
    Diagnostic *diagnostic = report_with_trail(checker, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
    if (diagnostics_total(checker->diagnostics, SEVERITY_ERROR) - checker->errors_before > MOST_ERRORS) {
        longjmp(checker->abandon, 1);
    }
    return diagnostic;
}

Diagnostic *checker_warning(Checker *checker, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report_with_trail(checker, SEVERITY_WARNING, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

void checker_abandon(Checker *checker, Span span, const char *message) {
    checker_error(checker, span, "%s", message);
    longjmp(checker->abandon, 1);
}

bool checker_has_failed(const Checker *checker) {
    return diagnostics_total(checker->diagnostics, SEVERITY_ERROR) > checker->errors_before;
}

void checker_refuse_memory(Checker *checker) {
    checker_abandon(checker, checker->at, "expanding the scene passes the limit of 2.75 GiB of memory");
}

void checker_charge(Checker *checker, size_t operations, Span span) {
    checker->constants.operations += operations;
    if (checker->constants.operations > checker->constants.operation_limit) {
        checker_abandon(checker, span.source ? span : checker->at, checker->constants.over_limit);
    }
    if (checker->scene_arena->size + checker->work.size + checker->term_stack.length + checker->asset_bytes >
        CHECKER_MEMORY) {
        checker_refuse_memory(checker);
    }
}

void checker_descend(Checker *checker, Span span) {
    if (++checker->depth > MOST_DEPTH) {
        checker_abandon(
            checker, span,
            "blocks, expressions, calls and components together pass the limit of 2,048 levels of nesting");
    }
}

void checker_ascend(Checker *checker) {
    checker->depth--;
}

void checker_note_motion(Checker *checker, Span span) {
    if (!checker->moves) {
        const Scope *step = authors_step(checker, checker->context.scope);
        checker->moves = true;
        checker->first_motion = step && library_holds(checker, span) ? step->site.span : span;
    }
}

bool checker_offer(Checker *checker, Suggestion *suggestion, Str candidate) {
    checker->suggestion_work += 1 + (candidate.length < 100 ? candidate.length * candidate.length : 0);
    if (checker->suggestion_work > MOST_SUGGESTION_WORK) {
        return false;
    }
    suggestion_offer(suggestion, candidate);
    return true;
}

void hint_suggestion(Diagnostic *diagnostic, const Suggestion *suggestion) {
    if (suggestion->best.data) {
        diagnostic_hint(diagnostic, "did you mean `%.*s`?", STR_ARGS(suggestion->best));
    }
}

const char *checker_text(Checker *checker, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Str text = arena_vformat(&checker->work, format, arguments);
    va_end(arguments);
    return text.data;
}

const char *checker_node_label(Checker *checker, const Node *node) {
    if (!node->parent) {
        return "`scene`";
    }
    return node->name ? checker_text(checker, "`%s`", node->name)
                      : checker_text(checker, "this `%s`", checker_info(checker, node)->kind_name);
}
