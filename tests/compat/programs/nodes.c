/* Lists, finds, locates and describes a scene's nodes. The JSON may gain keys, so parts of it are looked for.
 */
#include <anim/anim.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PIN(function, ...) _Static_assert(_Generic(&(function), __VA_ARGS__ : 1, default : 0), #function)
PIN(anim_list_nodes, AnimStatus (*)(AnimInput *, const char **));
PIN(anim_find_node, AnimStatus (*)(AnimInput *, int64_t, double, double, int64_t *));
PIN(anim_locate_node, AnimStatus (*)(AnimInput *, int64_t, int64_t, double *, double *));
PIN(anim_describe_node, AnimStatus (*)(AnimInput *, int64_t, int64_t, const char **));

static const char scene[] = "scene { size: 40x20; fps: 4; duration: 2s }\n"
                            "group outer {\n"
                            "  x: 10; start: 0.5s; end: 1.5s\n"
                            "  rect box { size: 6x4; y: keys with linear { 0s: 0; 1s: 8 } }\n"
                            "}\n"
                            "timeline { wait 1.25s; outer.x -> 20 over 0.5s }\n";

/* `parts` ends in NULL. */
static bool holds(const char *json, const char *const *parts) {
    for (; *parts; parts++) {
        if (!strstr(json, *parts)) {
            fprintf(stderr, "%s is not in %s", *parts, json);
            return false;
        }
    }
    return true;
}

static bool lists(AnimInput *input) {
    static const char *const parts[] = {"\"view\":[0,0,40,20]",
                                        "\"nodes\":[",
                                        "\"id\":",
                                        "\"name\":\"outer\"",
                                        "\"kind\":\"rect\"",
                                        "\"file\":\"walk\"",
                                        "\"line\":4",
                                        "\"column\":3",
                                        "\"depth\":1",
                                        "\"start\":0.5",
                                        "\"end\":1.5",
                                        "\"destroyable\":false",
                                        "\"motions\":[",
                                        "\"type\":\"keys\"",
                                        "\"type\":\"step\"",
                                        "\"times\":[0.5,1.5]",
                                        "\"times\":[1.25,1.75]",
                                        "\"period\":0",
                                        "\"text\":",
                                        "\"omitted\":0",
                                        NULL};
    const char *json = NULL;
    return anim_list_nodes(input, &json) == ANIM_OK && holds(json, parts);
}

static bool inspects(AnimInput *input) {
    static const char *const present[] = {"\"name\":\"box\"",
                                          "\"exists\":true",
                                          "\"box\":[[10,4],[16,4],[16,8],[10,8]]",
                                          "\"properties\":[",
                                          "\"name\":\"position\"",
                                          "\"value\":\"(0, 4)\"",
                                          "\"ancestors\":[",
                                          "\"name\":\"outer\"",
                                          "\"excerpt\":\"  rect box {",
                                          NULL};
    static const char *const absent[] = {"\"exists\":false", "\"box\":null", NULL};
    const char *json = NULL;
    int64_t id = -1, none = 0;
    double x = 0, y = 0;
    return anim_find_node(input, 4, 13, 6, &id) == ANIM_OK && id >= 0 &&
           anim_find_node(input, 4, 30, 15, &none) == ANIM_OK && none == -1 &&
           anim_locate_node(input, 4, id, &x, &y) == ANIM_OK && x == 10 && y == 4 &&
           anim_locate_node(input, 0, id, &x, &y) == ANIM_OK && isnan(x) && isnan(y) &&
           anim_describe_node(input, 4, id, &json) == ANIM_OK && holds(json, present) &&
           anim_describe_node(input, 7, id, &json) == ANIM_OK && holds(json, absent) &&
           anim_describe_node(input, 8, id, &json) == ANIM_BAD_ARGUMENT && !json &&
           anim_describe_node(input, 0, -1, &json) == ANIM_BAD_ARGUMENT;
}

int main(void) {
    AnimContext *context = anim_context_create();
    AnimInput *input = NULL;
    bool right = context && anim_open_memory(context, "walk", scene, strlen(scene), &input) == ANIM_OK &&
                 lists(input) && inspects(input);
    anim_input_free(input);
    anim_context_free(context);
    if (!right) {
        fputs("the nodes are not as they were\n", stderr);
    }
    return right ? 0 : 1;
}
