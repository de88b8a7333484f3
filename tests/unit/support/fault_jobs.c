#include "fault_jobs.h"

#include "anim/anim.h"
#include "test_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <jpeglib.h>
#include <lcms2.h>

static const char rich[] =
    "import \"parts.anim\"\n"
    "scene { size: 32x24; fps: 10; duration: 3f; background: linear_gradient((0, 0), (32, 0), [red, blue]) "
    "}\n"
    "param title = \"Hi\"\n"
    "let level = 0\n"
    "for i, row in data(\"rows.json\") { Dot { index: i; x: row.x; y: random(0, 9) } }\n"
    "text { content: [\"{title} {level:.1f}\", { text: \" \\u{5D0}\\u{5D1}\", bold: true }]; font_size: 7; "
    "wrap: 20 }\n"
    "path track { d: \"M2 2C9 0 20 9 28 4A5 5 0 0 1 9 20Z\"; stroke: white; dash: [3, 1]; trim: (0, 0.5 + t) "
    "}\n"
    "polygon { points: [(0, 0), (6, 1), along(track, t)]; fill: radial_gradient((0, 0), 6, [gold, #0000]) }\n"
    "group { opacity: 0.5; rotation: 10deg; mask { circle { radius: 12 } }; rect { size: 9x9; corner_radius: "
    "2 } }\n"
    "for i in range(2) {\n"
    "  circle ball { position: (9 + 5 * i, 12); radius: 3; velocity: (20 - 40 * i, 0); collide: true; edges: "
    "bounce }\n"
    "}\n"
    "sprite hero { image: \"sheet.json\"; state a { frames: [0, 1] }; state b { frames: [2]; loop: false } "
    "}\n"
    "sprite { image: \"reel.gif\"; x: keys { 0s: 0; 1s: 20 with spring(0.5) }; scale: 1.5; smooth: true }\n"
    "pixels { art: \"#.#\"; legend: { \"#\": gold }; y: 20 }\n"
    "tilemap { image: \"frames/frame_000.png\"; cell: 4x3; map: [[0, 1]]; y: 16 }\n"
    "timeline { together { level -> 9 over 1f; hero.y -> 4 over 2f }; mark done; hero.state = \"b\" }\n"
    "assert len(sort(split(title, \"e\"))) > 0 and since(level > 5) >= 0\n";

static const char grid[] = "scene { grid: 6x3; fps: 10; duration: 3f; clear: false }\n"
                           "text { content: \"e\\u{301}\\u{2588}\"; velocity: (10, 0); fill: gold }\n"
                           "line { from: (0, 2); to: (frame, 1) }\n"
                           "circle { position: (5, 1); radius: 1 }\n";

static const char small[] = "scene { size: 8x6; fps: 10; duration: 3f; background: transparent }\n"
                            "rect box { size: 3x3; x: 2 * frame; fill: teal }\n";

static const char colorful[] =
    "scene { size: 24x20; fps: 60; duration: 4f; clear: false }\n"
    "rect { size: 24x20; fill: linear_gradient((0, 0), (23, 7), [hsl(90 * frame, 1, 0.5), blue, gold]) }\n";

/* It has a style sheet, a gradient, a clip, a mask, a filter, a marker, text, and pictures of both sorts. */
static const char drawing[] =
    "<svg xmlns='http://www.w3.org/2000/svg' width='16' height='12'>"
    "<style>:root { --c: red } g > .a, #b { fill: var(--c); stroke: url(#g) }</style>"
    "<linearGradient id='g'><stop stop-color='red'/><stop offset='1'/></linearGradient>"
    "<clipPath id='c'><circle r='9'/></clipPath><mask id='m'><rect width='9' height='9' fill='gray'/></mask>"
    "<filter id='f'><feGaussianBlur stdDeviation='1'/></filter><marker id='k'><circle r='2'/></marker>"
    "<g clip-path='url(#c)'><path id='b' d='M1 1H9V9' marker-end='url(#k)' stroke-dasharray='2'/></g>"
    "<use href='#b' mask='url(#m)' filter='url(#f)'/><text y='9' font-size='6'>a<tspan "
    "dx='1'>b</tspan></text>"
    "<image href='sheet.png' width='4' height='4'/><image href='compat/art/parts.svgz' width='4' height='4'/>"
    "</svg>";

static const char fonts[] =
    "scene { size: 16x12; duration: 1f }\n"
    "for name in [\"variable.woff2\", \"cbdt.ttf\", \"sbix.ttf\", "
    "\"colr0.ttf\"] {\n"
    "  text { content: \"a\\u{1F600}\"; font: \"compat/fonts/{name}\"; font_size: 8; font_weight: 600 }\n"
    "}\n";

static const char upload[] = "import \"parts.anim\"\n"
                             "scene { size: 8x6; fps: 10; duration: 2f }\n"
                             "Dot { index: len(data(\"table.csv\")) }\n"
                             "sprite { image: \"sheet.json\" }\n"
                             "svg { file: \"compat/art/linked.svg\" }\n"
                             "tilemap { file: \"compat/art/level.tmx\" }\n"
                             "for i in range(2) { video { file: \"reel.gif\"; from: i * 1f } }\n";

static const char chart[] = "import \"@std/charts\"\n"
                            "scene { size: 120x72; duration: 1f }\n"
                            "bar_chart { rows: data(\"table.csv\"); size: 120x72 }\n";

static const char listing[] =
    "scene { size: 40x24; fps: 2 }\n"
    "code src { content: \"a = 1\"; language: \"ts\"; line_numbers: true; font_size: 6 }\n"
    "text { content: \"a b\"; font_size: 6; x: locate(src, \"a\").position.x; each word { y: t * self.index "
    "} }\n"
    "timeline { src.content -> \"b\\na = 2\" over 1s }\n";

static const char effects[] =
    "scene { size: 24x16; fps: 10; duration: 2f }\n"
    "rect { size: 9x9; corner_radius: 2; shadow: red; shadow_blur: 2 + frame }\n"
    "group { blur: 1 + 9 * frame; blend: multiply; circle { radius: 5; shadow: blue; shadow_blur: 2 } }\n"
    "camera { size: 9x9; zoom: 2; row { gap: 1; rect { size: 2x2 }; image { file: \"photo.jpg\" } } }\n"
    "path { d: morph(\"M0 0h9v9z\", \"M0 2H9 M0 7H9\", 5 * t); x: glide(frame, 0.2s); y: ago(t, 1f) }\n";

static const char sparks[] = "scene { size: 16x12; fps: 10; duration: 3f }\n"
                             "emitter { rate: 20; life: 0.2s; rect dot { size: 2x2; velocity: (30, 9) }\n"
                             "  emitter { rate: 10; life: 0.1s; circle { radius: 1; x: dot.x } }\n"
                             "}\n";

#define COMPAT "root", "compat"

/* It stands in for ffmpeg. It reads any film as two frames of 2x2, and writes the same word for any. */
static const char ffmpeg[] =
    "#!/bin/sh\n"
    "frame() { echo \"[info] n: 0 pts: $1 pts_time:0 fmt:yuv420p sar:1/1 s:2x2 i:P\" >&2; }\n"
    "case \"$*\" in\n"
    "*pipe:0*) while read -r line; do :; done; echo film >&3 ;;\n"
    "*framecrc*) printf '#tb 0: 1/10\\n0, 0, 0, 1, 9, 0x0\\n0, 1, 1, 1, 9, 0x0\\n' ;;\n"
    "*null*) frame 0 ;;\n"
    "*) frame 0; frame 1; printf abcdefABCDEF ;;\n"
    "esac\n";

/* clang-format off */
const FaultJob fault_jobs[] = {
    {"a scene with everything", JOB_EXPORT, {"rich.anim"}, {"out/old.ppm"}, {"-title", "Hey", "root", "frames"}, NULL},
    {"every format", JOB_EXPORT, {"small.anim"},
     {"out/old.gif", "out/new/deep/a.apng", "out/frames/", "out/old.ppm", "out/new/%d.txt", "out/a.ans"},
     {"depfile", "out/old.d", "hold", "1f"}, NULL},
    {"threads", JOB_EXPORT, {"colorful.anim"}, {"out/old.gif", "out/a.apng", "out/frames/"}, {"jobs", "3"}, NULL},
    {"a grid", JOB_EXPORT, {"grid.anim"}, {"out/old.gif", "out/a.ans"}, {"cell", "4x8"}, NULL},
    {"the best compression", JOB_EXPORT, {"small.anim"}, {"out/old.gif", "out/a.apng"}, {"effort", "3"}, NULL},
    {"a WebP", JOB_EXPORT, {"small.anim"}, {"out/a.webp", "out/%d.webp"}, {"frames", "0:1"}, NULL},
    {"a lossy WebP", JOB_EXPORT, {"small.anim"}, {"out/a.webp"}, {"quality", "50", "frames", "0:1"}, NULL},
    {"frames with delays", JOB_EXPORT, {"reel.gif"}, {"out/frames/"}, {NULL}, NULL},
    {"few colours", JOB_EXPORT, {"colorful.anim"}, {"out/old.gif"},
     {"colors", "8", "dither", "true", "lossy", "40", "matte", "white"}, NULL},
    {"a size limit", JOB_EXPORT, {"colorful.anim"}, {"out/old.gif"}, {"max-size", "900", "frames", "0:2"}, NULL},
    {"a strip", JOB_EXPORT, {"grid.anim"}, {"out/a.txt", "out/old.png"}, {"strip", "true"}, NULL},
    {"a sheet", JOB_EXPORT, {"small.anim"}, {"out/old.png", "out/a.txt"}, {"sheet", "2"}, NULL},
    {"verifying", JOB_EXPORT, {"small.anim"}, {"reel.gif", "reel.apng", "reel.ppm", "frames/", "reel.ans"},
     {"verify", "true"}, NULL},
    {"verifying a sheet", JOB_EXPORT, {"small.anim"}, {"sheet.png"}, {"verify", "true", "sheet", "2"}, NULL},
    {"a text reel", JOB_EXPORT, {"reel.ans"}, {"out/old.gif", "out/a.txt"}, {"cell", "4x8"}, NULL},
    {"text files", JOB_EXPORT, {"one.txt", "two.txt"}, {"out/a.ans"}, {"encoding", "cp437"}, NULL},
    {"a folder of PNGs", JOB_EXPORT, {"frames"}, {"out/old.gif"}, {"scale", "2", "depfile", "out/old.d"}, NULL},
    {"a pattern", JOB_EXPORT, {"frames/frame_%03d.png"}, {"out/a.txt"}, {"columns", "4"}, NULL},
    {"a GIF", JOB_EXPORT, {"reel.gif"}, {"out/a.apng"}, {"fps", "20", "background", "red"}, NULL},
    {"an APNG", JOB_EXPORT, {"reel.apng"}, {"out/old.ppm"}, {"frames", "1:last"}, NULL},
    {"a PPM stream", JOB_EXPORT, {"reel.ppm"}, {"out/old.gif"}, {NULL}, NULL},
    {"a piped reel", JOB_EXPORT, {"-"}, {"out/old.gif"}, {NULL}, "reel.ppm"},
    {"a long piped Y4M", JOB_EXPORT, {"-"}, {"out/old.ppm"}, {"frames", "last"}, "long.y4m"},
    {"a film", JOB_EXPORT, {"film.mp4"}, {"out/old.ppm", "out/a.webm"}, {NULL}, NULL},
    {"a photo", JOB_EXPORT, {"photo.jpg"}, {"out/old.ppm"}, {NULL}, NULL},
    {"a cast", JOB_EXPORT, {"reel.cast"}, {"out/a.ans"}, {"theme", "nord", "frames", "go:last", "reverse", "true"}, NULL},
    {"a WebP reel", JOB_EXPORT, {"reel.webp"}, {"out/a.webp"}, {NULL}, NULL},
    {"edits", JOB_EXPORT, {"reel.gif"}, {"out/old.ppm"},
     {"crop", "6x4+1+1", "max-idle", "50ms", "speed", "2", "bounce", "true", "overlay", "video.anim", "width", "9"}, NULL},
    {"a piped scene", JOB_EXPORT, {"-"}, {"out/old.png"}, {"frames", "last"}, "small.anim"},
    {"images and videos", JOB_EXPORT, {"pictures.anim"}, {"out/old.ppm"}, {NULL}, NULL},
    {"an SVG", JOB_EXPORT, {"drawing.svg"}, {"out/old.ppm"}, {COMPAT}, NULL},
    {"shapes as SVG", JOB_EXPORT, {"rich.anim"}, {"out/a.svg"}, {"frames", "0:1"}, NULL},
    {"a cast as SVG", JOB_EXPORT, {"reel.cast"}, {"out/a.svg"},
     {"theme", "compat/reels/paper_theme.json", "font", "compat/fonts/cbdt.ttf", "bounce", "true"}, NULL},
    {"fonts", JOB_EXPORT, {"fonts.anim"}, {"out/old.ppm", "out/a.svg"}, {COMPAT}, NULL},
    {"Tiled maps", JOB_EXPORT, {"compat/scenes/tiled.anim"}, {"out/old.ppm"}, {COMPAT, "frames", "0"}, NULL},
    {"a chart", JOB_EXPORT, {"chart.anim"}, {"out/old.ppm"}, {NULL}, NULL},
    {"code", JOB_EXPORT, {"listing.anim"}, {"out/old.ppm"}, {NULL}, NULL},
    {"effects", JOB_EXPORT, {"effects.anim"}, {"out/old.ppm", "out/a.svg"}, {"quality", "50"}, NULL},
    {"emitters", JOB_EXPORT, {"sparks.anim"}, {"out/old.ppm"}, {"frames", "1:2"}, NULL},
    {"precise physics", JOB_EXPORT, {"compat/scenes/precise.anim"}, {"out/old.ppm"}, {COMPAT, "frames", "3"}, NULL},
    {"a size limit that shrinks", JOB_EXPORT, {"colorful.anim"}, {"out/old.gif"},
     {"max-size", "90", "min-width", "2", "frames", "0", "colors", "4"}, NULL},
    {"an upload", JOB_STREAM, {"upload.anim"}, {"ppm"}, {COMPAT}, NULL},
    {"streams", JOB_STREAM, {"small.anim"}, {"gif", "apng", "webp", "svg"}, {"frames", "0:1"}, NULL},
    {"a film as a stream", JOB_STREAM, {"small.anim"}, {"mp4"}, {"frames", "0"}, NULL},
    {"nodes", JOB_NODES, {"effects.anim"}, {NULL}, {NULL}, NULL},
    {"an editor", JOB_ASK, {"edited.anim"}, {"diagnostics", "hover", "completion", "references", "rename"}, {NULL}, NULL},
    {"tracing", JOB_TRACE, {"small.anim"}, {"box.position", "\"x={box.x}\"", "[t, 1]"}, {NULL}, NULL},
    {"inspecting a scene", JOB_INSPECT, {"grid.anim"}, {NULL}, {NULL}, NULL},
    {"inspecting a reel", JOB_INSPECT, {"reel.gif"}, {NULL}, {NULL}, NULL},
    {"formatting", JOB_FORMAT, {"out/old.anim"}, {NULL}, {NULL}, NULL},
};
/* clang-format on */
const size_t fault_job_count = COUNT_OF(fault_jobs);

static void write_reels(void) {
    const char *reels[] = {"reel.gif", "reel.apng", "reel.ppm", "reel.ans", "reel.webp", "frames/"};
    const char *sheet = "sheet.png";
    AnimContext *context = anim_context_create();
    AnimInput *input;
    assert_int_equal(anim_open_file(context, "small.anim", &input), ANIM_OK);
    assert_int_equal(anim_export(input, reels, COUNT_OF(reels)), ANIM_OK);
    assert_int_equal(anim_set_option(context, "sheet", "2"), ANIM_OK);
    assert_int_equal(anim_export(input, &sheet, 1), ANIM_OK);
    anim_input_free(input);
    anim_context_free(context);
}

/* The stream is long enough for a part of its temporary copy to be compressed. */
static void write_films(void) {
    FILE *stream = fopen("long.y4m", "w");
    assert_non_null(stream);
    fputs("YUV4MPEG2 W64 H64 F10:1 C444\n", stream);
    for (int frame = 0; frame < 11; frame++) {
        fprintf(stream, "FRAME\n%*d", 3 * 64 * 64, frame);
    }
    assert_int_equal(fclose(stream), 0);
    test_file_write("film.mp4", "Only ffmpeg reads this.");
    test_file_write("ffmpeg", ffmpeg);
    assert_int_equal(chmod("ffmpeg", 0755), 0);
    assert_int_equal(setenv("PATH", ".", 1), 0);
}

/* It lies on its side, and has a linear grey profile. */
static void write_photo(void) {
    static const char exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    uint8_t profile[1024], row[] = {0, 99, 200};
    cmsUInt32Number size = sizeof profile;
    cmsToneCurve *curve = cmsBuildGamma(NULL, 1);
    cmsHPROFILE grey = cmsCreateGrayProfile(cmsD50_xyY(), curve);
    assert_true(cmsSaveProfileToMem(grey, profile, &size));
    cmsCloseProfile(grey);
    cmsFreeToneCurve(curve);

    FILE *file = fopen("photo.jpg", "w");
    assert_non_null(file);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = sizeof row;
    jpeg.image_height = jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, (const JOCTET *)exif, sizeof exif - 1);
    jpeg_write_icc_profile(&jpeg, profile, size);
    jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    assert_int_equal(fclose(file), 0);
}

void fault_jobs_write_inputs(void) {
    assert_int_equal(symlink(COMPAT_INPUTS, "compat"), 0);
    write_photo();
    test_file_write(
        "reel.cast",
        "{\"version\": 2, \"width\": 4, \"height\": 2}\n[0, \"o\", \"abcde\"]\n[1, \"m\", \"go\"]\n"
        "[1, \"r\", \"5x3\"]\n[2, \"o\", \"\\u001b[?1049h\\u001b[31mf\"]\n");
    write_films();
    test_file_write("rich.anim", rich);
    test_file_write("parts.anim", "fn wobble(phase) = 2 * sin(tau * t + phase)\n"
                                  "component Dot(index, color = tomato) {\n"
                                  "  ellipse { size: 4x3; fill: color; y: wobble(index) }\n"
                                  "}\n");
    test_file_write("rows.json", "[{\"x\": 3, \"name\": \"a\"}, {\"x\": 20, \"name\": \"b\"}]");
    test_file_write("video.anim",
                    "video { file: \"reel.apng\"; width: 4 }\nimage { file: \"sheet.png\"; x: 4 }\n");
    test_file_write("grid.anim", grid);
    test_file_write("small.anim", small);
    test_file_write("colorful.anim", colorful);
    test_file_write("pictures.anim", "scene { size: 8x6; fps: 10; duration: 2f }\n"
                                     "image { file: \"sheet.png\"; width: 3; corner_radius: 1 }\n"
                                     "for i in range(2) { video { file: \"reel.gif\"; from: i * 1f } }\n"
                                     "video { file: \"reel.ans\"; width: 8 }\n");
    test_file_write("drawing.svg", drawing);
    test_file_write("fonts.anim", fonts);
    test_file_write("upload.anim", upload);
    test_file_write("edited.anim",
                    "import \"parts.anim\"\nlet rows = data(\"table.csv\")\nDot { index: len(rows) }\n");
    test_file_write("chart.anim", chart);
    test_file_write("table.csv", "name;sum\n\"a b\";1,5\nc;3\n");
    test_file_write("listing.anim", listing);
    test_file_write("effects.anim", effects);
    test_file_write("sparks.anim", sparks);
    test_file_write("one.txt", "ab\r\n\xdb\r\n");
    test_file_write("two.txt", "\033[31mc\td\n");
    write_reels();
}

void fault_jobs_write_old_outputs(void) {
    const char *names[] = {"out/old.gif",
                           "out/old.png",
                           "out/old.json",
                           "out/old.ppm",
                           "out/old.d",
                           "out/frames/frame_000.png",
                           "out/frames/frame_002.png",
                           "out/frames/frame_004.png"};
    assert_int_equal(mkdir("out", 0777), 0);
    assert_int_equal(mkdir("out/frames", 0777), 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        test_file_write(names[i], names[i]);
    }
    test_file_write("out/old.anim", rich);
}
