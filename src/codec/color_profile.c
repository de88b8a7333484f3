/* Sets lcms2 up for an ICC profile or a pair of code points, unless they only describe sRGB. */
#include "codec/color_profile.h"

#include <errno.h>
#include <lcms2.h>
#include <math.h>

/* The many files that call themselves sRGB differ by less than these. */
#define COLORANT_TOLERANCE 0.002
#define LEVEL_TOLERANCE 0.75

static double srgb_from_linear(double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static bool has_srgb_curve(cmsHPROFILE profile, cmsTagSignature tag) {
    const cmsToneCurve *curve = cmsReadTag(profile, tag);
    for (int level = 0; curve && level < 256; level += 5) {
        double light = cmsEvalToneCurveFloat(curve, (float)level / 255);
        if (!(fabs(255 * srgb_from_linear(light) - level) < LEVEL_TOLERANCE)) {
            return false;
        }
    }
    return curve != NULL;
}

static bool has_colorant(cmsHPROFILE profile, cmsTagSignature tag, cmsCIEXYZ wanted) {
    const cmsCIEXYZ *found = cmsReadTag(profile, tag);
    return found && fabs(found->X - wanted.X) < COLORANT_TOLERANCE &&
           fabs(found->Y - wanted.Y) < COLORANT_TOLERANCE && fabs(found->Z - wanted.Z) < COLORANT_TOLERANCE;
}

static bool is_srgb(cmsHPROFILE profile) {
    if (cmsIsTag(profile, cmsSigAToB0Tag)) {
        return false; /* a table overrides the curves and colorants */
    }
    if (cmsGetColorSpace(profile) == cmsSigGrayData) {
        return has_srgb_curve(profile, cmsSigGrayTRCTag);
    }
    return cmsGetColorSpace(profile) == cmsSigRgbData &&
           has_colorant(profile, cmsSigRedColorantTag, (cmsCIEXYZ){0.4361, 0.2225, 0.0139}) &&
           has_colorant(profile, cmsSigGreenColorantTag, (cmsCIEXYZ){0.3851, 0.7169, 0.0971}) &&
           has_colorant(profile, cmsSigBlueColorantTag, (cmsCIEXYZ){0.1431, 0.0606, 0.7141}) &&
           has_srgb_curve(profile, cmsSigRedTRCTag) && has_srgb_curve(profile, cmsSigGreenTRCTag) &&
           has_srgb_curve(profile, cmsSigBlueTRCTag);
}

/* lcms2's name for the layout of these samples, or 0 if the profile is not for them. */
static cmsUInt32Number layout_for(cmsHPROFILE profile, SampleKind samples) {
    switch (cmsGetColorSpace(profile)) {
    case cmsSigRgbData:
        return samples != SAMPLES_CMYK ? TYPE_RGBA_8 : 0;
    case cmsSigGrayData:
        return samples == SAMPLES_GREY ? TYPE_GRAY_8 : 0;
    case cmsSigCmykData:
        return samples == SAMPLES_CMYK ? TYPE_CMYK_8_REV : 0;
    default:
        return 0;
    }
}

static void drop_transform(ColorConverter *converter) {
    if (converter->transform) {
        cmsDeleteTransform(converter->transform);
        converter->transform = NULL;
    }
}

static void tabulate_greys(ColorConverter *converter) {
    for (int level = 0; level < 256; level++) {
        uint8_t grey = (uint8_t)level, rgba[4] = {0};
        cmsDoTransform(converter->transform, &grey, rgba, 1);
        converter->greys[level] = rgba[1];
    }
    drop_transform(converter);
}

static ProfileStatus create_transform(ColorConverter *converter, cmsHPROFILE profile) {
    cmsUInt32Number layout = layout_for(profile, converter->samples);
    if (!layout || is_srgb(profile)) {
        return layout ? PROFILE_SRGB : PROFILE_UNUSABLE;
    }
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    if (!srgb) {
        return PROFILE_NO_MEMORY;
    }
    /* For 256 greys, lcms2's shortcuts would cost both time and accuracy. */
    cmsUInt32Number flags = layout == TYPE_GRAY_8 ? cmsFLAGS_NOOPTIMIZE : 0;
    converter->transform = cmsCreateTransform(profile, layout, srgb, TYPE_RGBA_8, INTENT_PERCEPTUAL, flags);
    cmsCloseProfile(srgb);
    if (!converter->transform) {
        return PROFILE_UNUSABLE;
    }
    if (layout == TYPE_GRAY_8) {
        tabulate_greys(converter);
    }
    return PROFILE_CONVERTS;
}

static bool is_set_up_for(const ColorConverter *converter, Str bytes, SampleKind samples) {
    return converter->status != PROFILE_NO_MEMORY && converter->samples == samples &&
           str_equal(buffer_str(&converter->profile), bytes);
}

/* Closes `profile`, which is NULL if `bytes` could not be made into one. errno was 0 before that was tried,
 * since only it tells a failed allocation in lcms2 from a damaged profile. */
static void set_up(ColorConverter *converter, Str bytes, SampleKind samples, cmsHPROFILE profile) {
    drop_transform(converter);
    buffer_clear(&converter->profile);
    buffer_append(&converter->profile, bytes.data, bytes.length);
    converter->samples = samples;
    converter->status = converter->profile.failed ? PROFILE_NO_MEMORY
                        : profile                 ? create_transform(converter, profile)
                                                  : PROFILE_UNUSABLE;
    if (converter->status == PROFILE_UNUSABLE && errno == ENOMEM) {
        converter->status = PROFILE_NO_MEMORY;
    }
    if (profile) {
        cmsCloseProfile(profile);
    }
}

ProfileStatus color_converter_use_icc(ColorConverter *converter, Str profile, SampleKind samples) {
    if (profile.length < sizeof(cmsICCHeader)) {
        return PROFILE_UNUSABLE;
    }
    if (!is_set_up_for(converter, profile, samples)) {
        errno = 0;
        set_up(converter, profile, samples,
               cmsOpenProfileFromMem(profile.data, (cmsUInt32Number)profile.length));
    }
    return converter->status;
}

typedef struct {
    uint8_t number;
    double red[2], green[2], blue[2], white[2]; /* x and y */
} Primaries;

static const Primaries known_primaries[] = {
    {1, {0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, {0.3127, 0.3290}},  /* BT.709 and sRGB */
    {4, {0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}, {0.3100, 0.3160}},  /* NTSC of 1953 */
    {5, {0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}, {0.3127, 0.3290}},  /* PAL */
    {6, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, {0.3127, 0.3290}},  /* BT.601 */
    {7, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, {0.3127, 0.3290}},  /* SMPTE 240 */
    {8, {0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, {0.3100, 0.3160}},  /* film */
    {9, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}},  /* BT.2020 */
    {10, {1.00, 0.000}, {0.000, 1.000}, {0.000, 0.000}, {0.3333, 0.3333}},  /* XYZ */
    {11, {0.68, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.3140, 0.3510}},  /* DCI-P3 */
    {12, {0.68, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.3127, 0.3290}},  /* Display P3 */
    {22, {0.63, 0.340}, {0.295, 0.605}, {0.155, 0.077}, {0.3127, 0.3290}}}; /* EBU 3213 */

/* As in Chromium, HDR's reference white of 203 nits is half of full light, and 1,000 nits is all of it. */
static double light_from_nits(double nits) {
    double part = fmin((nits - 203) / (1000 - 203), 1), slope = (1000.0 - 203) / 203;
    return nits <= 203 ? nits / 203 / 2 : 0.5 + 0.5 * slope * part / (1 + (slope - 1) * part);
}

static double nits_from_pq(double signal) {
    double root = pow(signal, 1 / 78.84375);
    return 10000 * pow(fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

static double nits_from_hlg(double signal) {
    double scene =
        signal <= 0.5 ? signal * signal / 3 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * pow(scene, 1.2);
}

/* Both from 0 to 1. Negative for a transfer function that browsers don't know. */
static double light_from_signal(int transfer, double signal) {
    switch (transfer) {
    case 1: /* BT.709 and its kin, as BT.1886 displays them */
    case 6:
    case 11:
    case 14:
    case 15:
        return pow(signal, 2.4);
    case 4:
        return pow(signal, 2.2);
    case 5:
        return pow(signal, 2.8);
    case 7: /* SMPTE 240 */
        return signal < 0.0913 ? signal / 4 : pow((signal + 0.1115) / 1.1115, 1 / 0.45);
    case 8:
        return signal;
    case 13: /* sRGB */
        return signal <= 0.04045 ? signal / 12.92 : pow((signal + 0.055) / 1.055, 2.4);
    case 16:
        return light_from_nits(nits_from_pq(signal));
    case 17: /* cinema */
        return fmin(pow(signal, 2.6) * 52.37 / 48, 1);
    case 18:
        return light_from_nits(nits_from_hlg(signal));
    default:
        return -1;
    }
}

static cmsCIExyY chromaticity(const double xy[2]) {
    return (cmsCIExyY){xy[0], xy[1], 1};
}

/* NULL without memory. */
static cmsHPROFILE create_profile(const Primaries *primaries, int transfer) {
    cmsUInt16Number lights[256];
    for (int level = 0; level < 256; level++) {
        lights[level] = (cmsUInt16Number)lround(65535 * light_from_signal(transfer, level / 255.0));
    }
    cmsToneCurve *curve = cmsBuildTabulatedToneCurve16(NULL, COUNT_OF(lights), lights);
    if (!curve) {
        return NULL;
    }
    cmsCIExyY white = chromaticity(primaries->white);
    cmsCIExyYTRIPLE colors = {chromaticity(primaries->red), chromaticity(primaries->green),
                              chromaticity(primaries->blue)};
    cmsHPROFILE profile = cmsCreateRGBProfile(&white, &colors, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

ProfileStatus color_converter_use_code_points(ColorConverter *converter, uint8_t primaries,
                                              uint8_t transfer) {
    size_t i = 0;
    while (i < COUNT_OF(known_primaries) && known_primaries[i].number != primaries) {
        i++;
    }
    if (i == COUNT_OF(known_primaries) || light_from_signal(transfer, 0) < 0) {
        return PROFILE_UNUSABLE;
    }
    if (primaries == 1 && transfer == 13) {
        return PROFILE_SRGB;
    }
    char pair[] = {(char)primaries, (char)transfer};
    Str bytes = {pair, sizeof pair};
    if (!is_set_up_for(converter, bytes, SAMPLES_RGB)) {
        errno = 0;
        cmsHPROFILE profile = create_profile(&known_primaries[i], transfer);
        if (!profile) {
            return PROFILE_NO_MEMORY;
        }
        set_up(converter, bytes, SAMPLES_RGB, profile);
    }
    return converter->status;
}

void color_converter_apply(const ColorConverter *converter, Pixel *pixels, size_t count) {
    if (!converter->transform) {
        for (size_t i = 0; i < count; i++) {
            pixels[i] = converter->greys[pixels[i] & 255] * 0x010101U | (pixels[i] & PIXEL_BLACK);
        }
        return;
    }
    /* lcms2 leaves the fourth byte of each pixel as it is. */
    cmsDoTransform(converter->transform, pixels, pixels, (cmsUInt32Number)count);
    for (size_t i = 0; converter->samples == SAMPLES_CMYK && i < count; i++) {
        pixels[i] |= PIXEL_BLACK;
    }
}

void color_converter_free(ColorConverter *converter) {
    drop_transform(converter);
    buffer_free(&converter->profile);
}
