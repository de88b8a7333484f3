#include "api/quality.h"

#include "output/destination.h"

static bool has_no_gif_options(const Quality *quality, Diagnostics *diagnostics) {
    const struct {
        bool given;
        const char *name, *hint;
    } gif_options[] = {
        {quality->colors > 0, "colors", "other formats keep every colour"},
        {quality->dither, "dither", "other formats keep every colour"},
        {quality->lossy > 0, "lossy", "`--effort 3` makes PNG and APNG smaller, and loses nothing"},
        {quality->matte != 0, "matte", "`--background` puts a colour behind the frames of any format"},
    };
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(gif_options); i++) {
        if (gif_options[i].given) {
            diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, NULL,
                                        "`--%s` is for GIFs, and no output is one", gif_options[i].name),
                            "%s", gif_options[i].hint);
            ok = false;
        }
    }
    return ok;
}

bool quality_suits_outputs(const Options *options, const char *const *paths, size_t count, bool text_source,
                           Diagnostics *diagnostics) {
    bool ok = true, has_gif = false;
    for (size_t i = 0; i < count; i++) {
        Destination destination;
        if (!destination_parse(&destination, paths[i], options->format, text_source, diagnostics)) {
            return false;
        }
        has_gif = has_gif || destination.format == format_named(str_from("gif"));
        if (destination.is_sequence && options->max_size > 0) {
            diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, paths[i],
                                        "`--max-size` limits one file, and this output is a file a frame"),
                            "write the frames with a command of their own");
            ok = false;
        }
    }
    return (has_gif || has_no_gif_options(&options->quality, diagnostics)) && ok;
}
