/* One export: plans the outputs, opens them, runs the encoders, and then commits or verifies them all. */
#include "output/export.h"

#include "codec/sheet/writer.h"
#include "output/budget.h"
#include "output/depfile.h"
#include "output/pacing.h"
#include "output/still_encoder.h"
#include "output/text_sheet.h"
#include "output/verify.h"

#include <stdlib.h>

/* An output while it is being written. It has a sink or a sequence. */
typedef struct {
    EncoderSetup setup;
    FileSequence *sequence;
    Encoder *encoder;
    ImageSheet *sheet; /* when that is the setup's source; writers may share one */
    bool owns_sheet;
    FrameSource *paced; /* owned; when the setup's source is the output's without its shortest frames */
    const Destination *atlas_destination; /* NULL unless JSON goes beside the sheet */
    Sink *atlas;
    Verifier *verifier, *atlas_verifier; /* when verifying, these are behind the sinks and the sequence */
    bool is_written;
    BudgetResult budget;
} Writer;

typedef struct {
    ExportOutput *outputs;
    size_t count;
    const ExportOptions *options;
    EncodeOptions encoding;
    double hold_frames;        /* 0 for a sheet, which has no last frame to hold */
    Destinations destinations; /* one for each output, then the atlases and the depfile */
    Sink *depfile;
    Writer *writers;
    Consumer **consumers; /* of the pass under way */

    /* The caller's progress function is wrapped, so that a waiting write can ask it again. */
    const PumpSettings *caller;
    PumpSettings pump;
    const char *stage;
    int64_t done, total;
    bool cancelled;
} Job;

static bool job_keep_going(void *context) {
    Job *job = context;
    if (!job->cancelled && job->caller->progress) {
        job->cancelled =
            !job->caller->progress(job->caller->progress_context, job->stage, job->done, job->total);
    }
    return !job->cancelled;
}

static bool job_progress(void *context, const char *stage, int64_t done, int64_t total) {
    Job *job = context;
    job->stage = stage;
    job->done = done;
    job->total = total;
    return job_keep_going(job);
}

static bool job_makes_sheets(const Job *job) {
    return job->options->strip || job->options->sheet > 0;
}

static bool job_plan_image_sheet(Job *job, size_t index) {
    Writer *writer = &job->writers[index];
    const ExportOutput *output = &job->outputs[index];
    for (size_t i = 0; i < index && !writer->sheet; i++) {
        writer->sheet = job->outputs[i].source == output->source ? job->writers[i].sheet : NULL;
    }
    if (!writer->sheet) {
        writer->sheet =
            image_sheet_create(output->source, job->options->sheet, output->path, job->pump.diagnostics);
        writer->owns_sheet = true;
    }
    if (writer->sheet) {
        writer->setup.source = &writer->sheet->base;
    }
    return writer->sheet != NULL;
}

/* A sheet that is a still with alpha is taken to be for a game, and gets JSON beside it. */
static bool job_plan_atlas(Job *job, size_t index) {
    const Destination *image = &job->destinations.items[index];
    Target target;
    if (job->options->strip || image->has_receiver || !image->format->still || !image->format->has_alpha ||
        target_find(&target, image->path) != 0 || (target.kind != TARGET_NEW && target.kind != TARGET_FILE)) {
        return true;
    }
    Destination *atlas = &job->destinations.items[job->destinations.count++];
    job->writers[index].atlas_destination = atlas;
    return destination_beside(atlas, image, "json", job->pump.diagnostics);
}

static bool writer_pace(Writer *writer, const Destination *destination) {
    if (destination->is_sequence || destination->format->least_delay == 0 || writer->sheet) {
        return true;
    }
    FrameSource *source = pacing_apply(&writer->setup, destination->format);
    if (source && source != writer->setup.source) {
        writer->setup.source = writer->paced = source;
    }
    return source != NULL;
}

static bool job_plan_output(Job *job, size_t index) {
    Destination *destination = &job->destinations.items[index];
    const ExportOutput *output = &job->outputs[index];
    Diagnostics *diagnostics = job->pump.diagnostics;
    EncoderSetup *setup = &job->writers[index].setup;
    *setup = (EncoderSetup){output->source, &job->encoding, &job->pump, output->path, NULL};
    if (job->options->receiver.write) {
        destination_for_receiver(destination, output->path, job->options->format);
    } else if (!destination_parse(destination, output->path, job->options->format,
                                  output->source->columns > 0, diagnostics)) {
        return false;
    }
    if (job_makes_sheets(job)) {
        if (!destination_suits_sheet(destination, job->options->strip, diagnostics)) {
            return false;
        }
        if (!destination->format->is_text &&
            !(job_plan_image_sheet(job, index) && job_plan_atlas(job, index))) {
            return false;
        }
    }
    bool ok = destination_plan(destination, setup->source, job->hold_frames, diagnostics);
    destination->is_whole = destination->is_whole && !job->options->is_range;
    return ok && writer_pace(&job->writers[index], destination);
}

static bool job_plan(Job *job) {
    if (job_makes_sheets(job)) {
        job->encoding.hold = job->hold_frames = 0;
    }
    bool ok = true;
    for (size_t i = 0; i < job->count; i++) {
        ok = job_plan_output(job, i) && ok;
    }
    if (ok && job->options->depfile) {
        ok = destination_exact(&job->destinations.items[job->destinations.count++], job->options->depfile,
                               job->pump.diagnostics);
    }
    job->stage = "planning";
    ok = ok && destinations_check(&job->destinations);
    job->stage = "frames";
    return ok;
}

/* Every file is known once the input is open, so a name that is refused wastes no work. */
static bool job_write_depfile(Job *job) {
    if (!job->options->depfile) {
        return true;
    }
    Buffer rules = {0};
    if (depfile_compose(&job->destinations, job->count, &rules) && job_keep_going(job)) {
        job->depfile = sink_open_cancellable(job->options->depfile, (Cancel){job_keep_going, job},
                                             job->pump.diagnostics);
    }
    bool ok = job->depfile && sink_write(job->depfile, rules.data, rules.length) && sink_finish(job->depfile);
    buffer_free(&rules);
    return ok;
}

static bool job_open_files(Job *job, size_t index) {
    const Destination *destination = &job->destinations.items[index];
    Writer *writer = &job->writers[index];
    Cancel cancel = {job_keep_going, job};
    if (destination->is_sequence) {
        writer->sequence = file_sequence_open(destination, job->pump.diagnostics);
        return writer->sequence != NULL;
    }
    writer->setup.sink =
        destination->has_receiver
            ? sink_open_receiver(destination->given, job->options->receiver, job->pump.diagnostics)
            : sink_open_cancellable(destination->path, cancel, job->pump.diagnostics);
    if (!writer->setup.sink || !writer->atlas_destination) {
        return writer->setup.sink != NULL;
    }
    writer->atlas = sink_open_cancellable(writer->atlas_destination->path, cancel, job->pump.diagnostics);
    return writer->atlas != NULL;
}

static bool job_open_verifiers(Job *job, size_t index) {
    const Destination *destination = &job->destinations.items[index];
    Writer *writer = &job->writers[index];
    Cancel cancel = {job_keep_going, job};
    const FrameSource *numbered = writer->paced ? job->outputs[index].source : writer->setup.source;
    writer->verifier = verifier_create(destination, numbered, cancel, job->pump.diagnostics);
    if (!writer->verifier) {
        return false;
    }
    if (destination->is_sequence) {
        writer->sequence = verifier_open_sequence(writer->verifier);
        return writer->sequence != NULL;
    }
    verifier_expect(writer->verifier, &writer->setup, job->options->max_size);
    writer->setup.sink = verifier_open_sink(writer->verifier);
    if (!writer->setup.sink || !writer->atlas_destination) {
        return writer->setup.sink != NULL;
    }
    writer->atlas_verifier =
        verifier_create(writer->atlas_destination, job->outputs[index].source, cancel, job->pump.diagnostics);
    writer->atlas = writer->atlas_verifier ? verifier_open_sink(writer->atlas_verifier) : NULL;
    return writer->atlas != NULL;
}

/* All are opened before any frame is drawn, so that a bad name wastes no work. */
static bool job_open(Job *job) {
    bool ok = true;
    for (size_t i = 0; ok && i < job->count; i++) {
        ok = job->options->verify ? job_open_verifiers(job, i) : job_open_files(job, i);
    }
    return ok;
}

static Encoder *encoder_create(Job *job, size_t index, const EncoderSetup *setup) {
    const Destination *destination = &job->destinations.items[index];
    const Format *format = destination->format;
    Writer *writer = &job->writers[index];
    if (job_makes_sheets(job) && !writer->sheet) {
        return text_sheet_create(setup, job->options->sheet, format->still);
    }
    return destination_still(destination)
               ? still_encoder_create(setup, destination, writer->sequence, (Cancel){job_keep_going, job})
               : format->encoder_create(setup);
}

static bool writer_finish(Writer *writer) {
    bool ok = (!writer->encoder->finish || writer->encoder->finish(writer->encoder)) &&
              (writer->sequence || sink_finish(writer->setup.sink));
    writer->encoder->free(writer->encoder);
    writer->encoder = NULL;
    writer->is_written = true;
    return ok;
}

/* One pass for all the outputs of a source. */
static bool job_write_source(Job *job, FrameSource *source) {
    PumpPass pass = {.stage = "frames", .consumers = job->consumers};
    for (size_t i = 0; i < job->count; i++) {
        if (job->writers[i].setup.source == source) {
            job->writers[i].encoder = encoder_create(job, i, &job->writers[i].setup);
            if (!job->writers[i].encoder) {
                return false;
            }
            job->consumers[pass.consumer_count++] = &job->writers[i].encoder->consumer;
        }
    }
    bool ok = pump_run(source, &pass, &job->pump);
    for (size_t i = 0; ok && i < job->count; i++) {
        ok = !job->writers[i].encoder || writer_finish(&job->writers[i]);
    }
    return ok;
}

typedef struct {
    Job *job;
    size_t index;
} JobOutput;

static Encoder *output_encoder_create(void *context, const EncoderSetup *setup) {
    const JobOutput *output = context;
    return encoder_create(output->job, output->index, setup);
}

/* Each output has its own search, and so its own passes. */
static bool job_write_within_budget(Job *job, size_t index) {
    Writer *writer = &job->writers[index];
    JobOutput output = {job, index};
    BudgetTask task = {writer->setup,         job->options, job->destinations.items[index].format,
                       output_encoder_create, &output,      job->count > 1};
    writer->is_written = true;
    return budget_write(&task, &writer->budget) && sink_finish(writer->setup.sink);
}

static bool job_write_atlas(Job *job, size_t index) {
    const Writer *writer = &job->writers[index];
    const char *path = job->destinations.items[index].path;
    return sheet_write_json(writer->sheet, path + path_folder_length(path), job->options->hold, writer->atlas,
                            job->pump.diagnostics) &&
           sink_finish(writer->atlas);
}

/* Every output that cannot fit its budget is reported. */
static bool job_write(Job *job) {
    bool all_fit = true;
    for (size_t i = 0; i < job->count; i++) {
        Writer *writer = &job->writers[i];
        if (writer->owns_sheet && !image_sheet_assemble(writer->sheet, &job->pump)) {
            return false;
        }
        if (job->options->max_size > 0 && !job_write_within_budget(job, i)) {
            if (!writer->budget.is_too_large) {
                return false;
            }
            all_fit = false;
            continue;
        }
        if (!writer->is_written && !job_write_source(job, writer->setup.source)) {
            return false;
        }
        if (writer->atlas && !job_write_atlas(job, i)) {
            return false;
        }
    }
    return all_fit;
}

static void job_record_results(Job *job) {
    for (size_t i = 0; i < job->count; i++) {
        const Writer *writer = &job->writers[i];
        job->outputs[i].bytes =
            writer->sequence ? file_sequence_size(writer->sequence) : sink_size(writer->setup.sink);
        job->outputs[i].frames =
            job->outputs[i].source->count + job->destinations.items[i].repeats - writer->budget.dropped;
    }
}

/* Every output that differs is reported. */
static bool job_verify(Job *job) {
    bool ok = true;
    for (size_t i = 0; i < job->count && job_keep_going(job); i++) {
        const Writer *writer = &job->writers[i];
        ok = verifier_finish(writer->verifier, &job->destinations) && ok;
        ok = (!writer->atlas_verifier || verifier_finish(writer->atlas_verifier, &job->destinations)) && ok;
    }
    return ok && !job->cancelled;
}

/* The job's last file has nothing to wait for, so it is committed at once. */
static bool writer_install(Writer *writer, bool is_last) {
    if (writer->atlas && !sink_install(writer->atlas)) {
        return false;
    }
    if (writer->sequence) {
        return file_sequence_install(writer->sequence);
    }
    return is_last ? sink_commit(writer->setup.sink) : sink_install(writer->setup.sink);
}

static void writer_commit(Writer *writer) {
    if (writer->atlas) {
        sink_commit(writer->atlas);
    }
    if (writer->sequence) {
        file_sequence_commit(writer->sequence);
    } else {
        sink_commit(writer->setup.sink);
    }
}

/* The caller has a last say, since some warnings come after the last frame. No old file is let go until all
 * the new ones are in place, so that after a failure job_release can put them back. */
static bool job_commit(Job *job) {
    bool ok = job_keep_going(job) && (!job->depfile || sink_install(job->depfile));
    for (size_t i = 0; ok && i < job->count; i++) {
        ok = writer_install(&job->writers[i], i + 1 == job->count);
    }
    if (ok && job->depfile) {
        sink_commit(job->depfile);
    }
    for (size_t i = 0; ok && i < job->count; i++) {
        writer_commit(&job->writers[i]);
        destination_remove_stale(&job->destinations.items[i], &job->destinations);
    }
    return ok;
}

static bool job_run(Job *job) {
    bool ok = job_plan(job) && job_write_depfile(job) && job_open(job) && job_write(job) &&
              (job->options->verify ? job_verify(job) : job_commit(job));
    if (ok) {
        job_record_results(job);
    }
    return ok;
}

/* Last first, since a later output may lie in a folder that an earlier one made. */
static void job_release(Job *job) {
    for (size_t i = job->count; job->writers && i-- > 0;) {
        Writer *writer = &job->writers[i];
        if (writer->encoder) {
            writer->encoder->free(writer->encoder);
        }
        if (writer->owns_sheet) {
            image_sheet_free(writer->sheet);
        }
        if (writer->paced) {
            writer->paced->type->free(writer->paced);
        }
        sink_free(writer->atlas);
        file_sequence_free(writer->sequence);
        sink_free(writer->setup.sink);
        verifier_free(writer->atlas_verifier);
        verifier_free(writer->verifier);
    }
    sink_free(job->depfile);
    free(job->destinations.items);
    free(job->writers);
    free(job->consumers);
}

bool export_run(ExportOutput *outputs, size_t count, const ExportOptions *options, const Files *inputs,
                const PumpSettings *pump) {
    if (count == 0) {
        return true;
    }
    Job job = {.outputs = outputs,
               .count = count,
               .options = options,
               .encoding = {options->quality, options->hold, options->columns, options->keeps_delays,
                            options->is_indexed, options->original, options->original_of,
                            options->receiver.write != NULL},
               .hold_frames = options->hold_frames,
               .destinations = {calloc(count * 2 + 1, sizeof(Destination)),
                                count,
                                inputs,
                                pump->diagnostics,
                                {job_keep_going, &job}},
               .writers = calloc(count, sizeof(Writer)),
               .consumers = calloc(count, sizeof(Consumer *)),
               .caller = pump,
               .pump = {pump->threads, pump->diagnostics, job_progress, &job, pump->share},
               .stage = "frames",
               .total = outputs[0].source->count};
    bool ok = job.destinations.items && job.writers && job.consumers ? job_run(&job)
                                                                     : report_no_memory(pump->diagnostics);
    job_release(&job);
    return ok;
}
