/* The OpenType features that a text turns on and off. */
#include "base/suggest.h"
#include "text/setter.h"

#include <hb-ot.h>

#define TAG_LENGTH 4
#define HIGHEST_VALUE 255 /* all that HarfBuzz has room for */

/* What CSS and design tools call the common ones. */
static const struct {
    const char *start, *problem;
} other_names[] = {
    {"tabular", "takes tags of four letters: for digits of one width, write \"tnum\""},
    {"proportional", "takes tags of four letters: for digits of their own widths, write \"pnum\""},
    {"oldstyle", "takes tags of four letters: for old-style digits, write \"onum\""},
    {"lining", "takes tags of four letters: for digits as high as capitals, write \"lnum\""},
    {"slashed", "takes tags of four letters: for a slashed zero, write \"zero\""},
    {"small", "takes tags of four letters: for small capitals, write \"smcp\""},
    {"ligature", "takes tags of four letters: write \"liga\" for ligatures, or \"-liga\" for none"},
    {"kerning", "takes tags of four letters: write \"kern\" for kerning, or \"-kern\" for none"},
};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_tag(Str text) {
    for (size_t i = 0; i < text.length; i++) {
        int lower = text.data[i] | 0x20;
        if (!is_digit(text.data[i]) && !(lower >= 'a' && lower <= 'z')) {
            return false;
        }
    }
    return text.length == TAG_LENGTH;
}

static const char *tag_problem(Str tag) {
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        size_t length = strlen(other_names[i].start);
        if (tag.length >= length && memcmp(tag.data, other_names[i].start, length) == 0) {
            return other_names[i].problem;
        }
    }
    if (tag.length > 0 && (memchr(tag.data, ',', tag.length) || memchr(tag.data, ' ', tag.length))) {
        return "takes one feature in each string, without spaces, as in [\"tnum\", \"-liga\", \"cv01=2\"]";
    }
    return "takes OpenType tags of four letters or digits: \"tnum\" turns one on, \"-liga\" turns one off, "
           "and "
           "\"cv01=2\" picks an alternate";
}

const char *text_feature_parse(Str text, TextFeature *feature) {
    bool off = text.length > 0 && text.data[0] == '-';
    const char *equals = text.length > 0 ? memchr(text.data, '=', text.length) : NULL;
    const char *end = text.data + text.length;
    Str tag = {text.data + off, (size_t)((equals ? equals : end) - text.data) - off};
    if (!is_tag(tag)) {
        return tag_problem(tag);
    }
    *feature = (TextFeature){hb_tag_from_string(tag.data, TAG_LENGTH), !off && !equals};
    if (!equals) {
        return NULL;
    }
    const char *digit = equals + 1;
    for (; digit < end && is_digit(*digit) && feature->value <= HIGHEST_VALUE; digit++) {
        feature->value = feature->value * 10 + (uint32_t)(*digit - '0');
    }
    if (off) {
        return "takes a feature with `-` or with a number, but not both: write \"-liga\" or \"cv01=2\"";
    }
    return digit == end && digit > equals + 1 && feature->value <= HIGHEST_VALUE
               ? NULL
               : "takes a whole number from 0 to 255 after `=`, as in \"cv01=2\"";
}

/* Those of the OpenType specification, the most used first, but for cv01…cv99 and ss01…ss20. */
static const char registered_tags[] =
    "tnum liga kern calt zero smcp onum lnum pnum frac case dlig c2sc sups subs salt swsh aalt abvf abvm "
    "abvs "
    "afrc akhn apkn blwf blwm blws c2pc ccmp cfar chws cjct clig cpct cpsp cswh curs dist dnom dtls expt "
    "falt "
    "fin2 fin3 fina flac fwid half haln halt hist hkna hlig hngl hojo hwid init isol ital jalt jp04 jp78 "
    "jp83 "
    "jp90 lfbd ljmo locl ltra ltrm mark med2 medi mgrk mkmk mset nalt nlck nukt numr opbd ordn ornm palt "
    "pcap "
    "pkna pref pres pstf psts pwid qwid rand rclt rkrf rlig rphf rtbd rtla rtlm ruby rvrn sinf size smpl "
    "ssty "
    "stch titl tjmo tnam trad twid unic valt vapk vatu vchw vert vhal vjmo vkna vkrn vpal vrt2 vrtr ";

static bool is_registered(const char *tag) {
    bool numbered = (tag[0] == 'c' && tag[1] == 'v') || (tag[0] == 's' && tag[1] == 's');
    return (numbered && is_digit(tag[2]) && is_digit(tag[3])) || strstr(registered_tags, tag);
}

/* The built-in fonts have only registered features, and the others are open. */
static bool fonts_have(const Font *const *fonts, size_t count, hb_tag_t tag) {
    for (size_t i = 0; i < count; i++) {
        hb_face_t *face = fonts[i]->faces->builtin ? NULL : hb_font_get_face(fonts[i]->faces->shaper);
        for (int table = 0; face && table < 2; table++) {
            hb_tag_t listed = 0;
            for (unsigned at = 0, read = 1; read && listed != tag; at++) {
                hb_ot_layout_table_get_feature_tags(face, table ? HB_OT_TAG_GPOS : HB_OT_TAG_GSUB, at, &read,
                                                    &listed);
            }
            if (listed == tag) {
                return true;
            }
        }
    }
    return false;
}

/* As in CSS, a feature that a font lacks does nothing. But one that no font could have is a slip. */
static void warn_if_unknown(const TextSetter *setter, hb_tag_t tag) {
    const TextRequest *request = setter->request;
    char name[TAG_LENGTH + 1] = "";
    hb_tag_to_string(tag, name);
    bool known = is_registered(name) || fonts_have(request->fonts, request->font_count, tag);
    for (size_t i = 0; !known && i < request->span_count; i++) {
        known = fonts_have(request->spans[i].fonts, request->spans[i].font_count, tag);
    }
    if (known) {
        return;
    }
    Suggestion suggestion = {.typed = str_from(name)};
    for (const char *other = registered_tags; *other; other += TAG_LENGTH + 1) {
        suggestion_offer(&suggestion, (Str){other, TAG_LENGTH});
    }
    Diagnostic *warning = report(setter->diagnostics, SEVERITY_WARNING, request->features_origin,
                                 "\"%s\" is not a feature of OpenType or of this text's fonts", name);
    if (suggestion.best.data) {
        diagnostic_hint(warning, "did you mean \"%.*s\"?", STR_ARGS(suggestion.best));
    }
}

static void feature_add(TextSetter *setter, hb_tag_t tag, uint32_t value) {
    hb_feature_t feature = {tag, value, HB_FEATURE_GLOBAL_START, HB_FEATURE_GLOBAL_END};
    buffer_append(&setter->scratch->features, &feature, sizeof feature);
}

static void ligatures_turn_off(TextSetter *setter) {
    static const char *const tags[] = {"liga", "clig", "dlig", "hlig", "calt"};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        feature_add(setter, hb_tag_from_string(tags[i], TAG_LENGTH), 0);
    }
}

/* Of two settings for a feature, the later holds. */
bool text_choose_features(TextSetter *setter) {
    const TextRequest *request = setter->request;
    if (request->letter_spacing != 0) {
        ligatures_turn_off(setter);
    }
    for (size_t i = 0; i < request->feature_count; i++) {
        warn_if_unknown(setter, request->features[i].tag);
        feature_add(setter, request->features[i].tag, request->features[i].value);
    }
    if (request->separate_letters) {
        ligatures_turn_off(setter);
    }
    return !setter->scratch->features.failed;
}
