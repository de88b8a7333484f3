#include "codec/gif/scheme.h"

/* One level in each channel, or 48 dB. Below it, bands do not show. */
#define VISIBLE_ERROR (3 * PROBE_UNIT)
#define GLARING_ERROR (48 * PROBE_UNIT) /* 36 dB: photographs look like posters */
#define OWN_RUNS 8000

/* Another palette costs a table in each image, and finer steps compress worse. */
static bool is_clearly_less(const ColorScheme *scheme, int error, int than) {
    if (than > GLARING_ERROR) {
        return error * 3 < than * 2;
    }
    return than > VISIBLE_ERROR && error * (scheme->is_small ? 8 : 5) < than * 2;
}

static bool make_further_plan(Sample *sample, ColorPlan *plan) {
    if (!sample_plan(sample, plan)) {
        return false;
    }
    sample_loosen_plan(sample, plan);
    return true;
}

/* Returns the plan's position. */
static int best_plan(const ColorScheme *scheme, const Probe *probe, int *error) {
    int global = probe_error(probe, &scheme->plans[0].palette), best = 0;
    *error = global;
    for (int i = 1; i < scheme->count && global > VISIBLE_ERROR; i++) {
        int other = probe_error(probe, &scheme->plans[i].palette);
        if (other < *error && other * 3 < global * 2) {
            *error = other;
            best = i;
        }
    }
    return best;
}

/* A plan made from one frame lacks what only the others of its stretch show. */
static bool widen_plan(ColorPlan *plan, int position, const SampledFrame *frames, const int *served_by,
                       int count) {
    Sample stretch = {0};
    int members = 0;
    for (int i = 0; i < count; i++) {
        if (served_by[i] == position) {
            sample_add(&stretch, &frames[i].sample);
            members++;
        }
    }
    bool ok = members < 2 || make_further_plan(&stretch, plan);
    sample_free(&stretch);
    return ok;
}

bool scheme_extend(ColorScheme *scheme, SampledFrame *frames, int count) {
    int served_by[SCHEME_SAMPLES], error = 0;
    const Probe *hopeless = NULL; /* a frame whose own palette was of no use: spare its like the try */
    int hopeless_error = 0;
    for (int i = 0; i < count; i++) {
        served_by[i] = best_plan(scheme, &frames[i].probe, &error);
        if (error <= VISIBLE_ERROR ||
            (hopeless && error <= hopeless_error + hopeless_error / 4 &&
             pixel_distance(probe_mean(hopeless), probe_mean(&frames[i].probe)) <= SCHEME_ALIKE)) {
            continue;
        }
        ColorPlan *plan = &scheme->plans[scheme->count];
        if (!make_further_plan(&frames[i].sample, plan)) {
            return false;
        }
        if (is_clearly_less(scheme, probe_error(&frames[i].probe, &plan->palette), error)) {
            served_by[i] = scheme->count++;
        } else {
            hopeless = &frames[i].probe;
            hopeless_error = error;
        }
    }
    for (int i = 1; i < scheme->count; i++) {
        if (!widen_plan(&scheme->plans[i], i, frames, served_by, count)) {
            return false;
        }
    }
    for (int i = 0; i < count; i++) {
        int *usual = &scheme->usual_errors[best_plan(scheme, &frames[i].probe, &error)];
        *usual = error > *usual ? error : *usual;
    }
    return true;
}

static bool is_own(const PlanChooser *chooser, const ColorPlan *plan) {
    return plan == &chooser->own[0] || plan == &chooser->own[1];
}

const ColorPlan *scheme_choose(const ColorScheme *scheme, PlanChooser *chooser, const Pixmap *pixels) {
    probe_take(&chooser->probe, pixels);
    int error = 0, best = best_plan(scheme, &chooser->probe, &error);
    const ColorPlan *plan = &scheme->plans[best];
    if (error > VISIBLE_ERROR && error > 2 * scheme->usual_errors[best]) {
        ColorPlan *own = &chooser->own[chooser->latest == &chooser->own[0]];
        sample_take(&chooser->sample, pixels, OWN_RUNS, 0);
        if (!make_further_plan(&chooser->sample, own)) {
            return NULL;
        }
        if (is_clearly_less(scheme, probe_error(&chooser->probe, &own->palette), error)) {
            bool same = is_own(chooser, chooser->latest) && chooser->latest->far == own->far &&
                        memcmp(&chooser->latest->palette, &own->palette, sizeof own->palette) == 0;
            plan = same ? chooser->latest : own;
        }
    }
    chooser->latest = plan;
    return plan;
}

void plan_chooser_free(PlanChooser *chooser) {
    sample_free(&chooser->sample);
}
