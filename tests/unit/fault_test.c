/* Each allocation and each call on a file fails in turn. A job then gives the same result as ever, or an
 * error and the old files. Leaks show under AddressSanitizer. Arguments name the jobs to run, if not all. */
#include "anim/anim.h"

#include "support/fault_jobs.h"
#include "support/faults.h"
#include "support/test_folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 64

typedef struct {
    AnimStatus status;
    const char *fault;
    uint32_t answers; /* a checksum of what the calls returned */
    uint64_t files;   /* and of `out` */
    char error[512];  /* the first, as printed */
} Outcome;

static uint64_t folder_sum;
static char **chosen_jobs; /* ends in NULL */

static int entry_sum(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)walk;
    Buffer contents = kind == FTW_F ? test_file_read(path) : (Buffer){0};
    folder_sum +=
        libdeflate_crc32(libdeflate_crc32(0, path, strlen(path)), buffer_text(&contents), contents.length);
    buffer_free(&contents);
    return 0;
}

static uint64_t outputs_sum(void) {
    folder_sum = 0;
    assert_int_equal(nftw("out", entry_sum, 8, FTW_PHYS), 0);
    return folder_sum;
}

static void outputs_reset(void) {
    assert_true(access("out", F_OK) != 0 || test_folder_remove("out") == 0);
    fault_jobs_write_old_outputs();
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++) {
        count += fcntl(descriptor, F_GETFD) >= 0;
    }
    return count;
}

/* Standard input is copied as a pipe is, whatever it is. A real pipe would hold too little. */
static void pipe_to_standard_input(const char *path) {
    assert_non_null(freopen(path, "r", stdin));
}

static size_t list_length(const char *const *list) {
    size_t length = 0;
    while (list[length]) {
        length++;
    }
    return length;
}

static bool answer_add(void *answers, const char *data, size_t size) {
    *(uint32_t *)answers = libdeflate_crc32(*(uint32_t *)answers, data, size);
    return true;
}

static AnimStatus input_inspect(AnimInput *input, uint32_t *answers) {
    for (int json = 0; json <= 1; json++) {
        const char *description = anim_describe(input, json);
        if (!description) {
            return ANIM_FAILED;
        }
        answer_add(answers, description, strlen(description));
    }
    static uint8_t rgba[1 << 16];
    size_t stride = (size_t)anim_width(input) * 4, size = stride * (size_t)anim_height(input);
    assert_true(size <= sizeof rgba);
    const char *text = NULL;
    AnimStatus status = anim_check(input);
    status = status ? status : anim_draw(input, 2, rgba, stride);
    status = status ? status : anim_draw_text(input, 1, 20, 10, &text);
    if (status == ANIM_OK) {
        answer_add(answers, (const char *)rgba, size);
        answer_add(answers, text, strlen(text));
    }
    return status;
}

static AnimStatus json_add(AnimStatus status, const char *const *json, uint32_t *answers) {
    if (status == ANIM_OK) {
        answer_add(answers, *json, strlen(*json));
    }
    return status;
}

static AnimStatus input_ask_about_nodes(AnimInput *input, uint32_t *answers) {
    const char *json = NULL;
    int64_t id = -1;
    double place[2] = {0};
    AnimStatus status = json_add(anim_list_nodes(input, &json), &json, answers);
    status = status ? status : anim_find_node(input, 1, 3, 3, &id);
    status = status ? status : anim_locate_node(input, 0, id, &place[0], &place[1]);
    answer_add(answers, (const char *)place, sizeof place);
    return status ? status : json_add(anim_describe_node(input, 1, id, &json), &json, answers);
}

static bool stream_add(void *answers, const char *data, size_t size) {
    return fault_allows_write() && answer_add(answers, data, size);
}

static AnimStatus input_stream(AnimInput *input, const char *const *formats, uint32_t *answers) {
    AnimStatus status = ANIM_OK;
    for (; !status && *formats; formats++) {
        status = anim_export_stream(input, *formats, stream_add, answers);
    }
    return status;
}

/* The place is the first word of the third line. */
static AnimStatus job_ask(const FaultJob *job, AnimContext *context, uint32_t *answers) {
    AnimAnalysis *analysis = NULL;
    AnimStatus status = anim_analyze(context, job->inputs, list_length(job->inputs), &analysis);
    for (const char *const *question = job->outputs; !status && *question; question++) {
        const char *json = NULL;
        status = json_add(anim_ask(analysis, *question, job->inputs[0], 2, 1, "Spot", &json), &json, answers);
    }
    anim_analysis_free(analysis);
    return status;
}

/* No fault reaches stdio. */
static AnimFileAnswer host_read(void *user, const char *path, const void **data, size_t *size) {
    (void)user;
    static char bytes[1 << 14];
    FILE *file = fopen(path, "r");
    if (!file) {
        return ANIM_FILE_MISSING;
    }
    *data = bytes;
    *size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    return ANIM_FILE_GIVEN;
}

static AnimStatus job_configure(const FaultJob *job, AnimContext *context) {
    anim_set_reader(context, job->verb == JOB_STREAM || job->verb == JOB_ASK ? host_read : NULL, NULL);
    anim_set_progress(context, fault_progress, NULL);
    AnimStatus status = anim_set_option(context, "jobs", "1");
    for (const char *const *option = job->options; !status && *option; option += 2) {
        status = option[0][0] == '-' ? anim_set_param(context, option[0] + 1, option[1])
                                     : anim_set_option(context, option[0], option[1]);
    }
    for (const char *const *probe = job->outputs; !status && job->verb == JOB_TRACE && *probe; probe++) {
        status = anim_add_probe(context, *probe);
    }
    return status;
}

static AnimStatus job_call(const FaultJob *job, AnimContext *context, uint32_t *answers) {
    if (job->verb == JOB_FORMAT) {
        bool differs;
        return anim_format_file(context, job->inputs[0], true, &differs);
    }
    AnimInput *input = NULL;
    AnimStatus status = job_configure(job, context);
    if (status == ANIM_OK && job->verb == JOB_ASK) {
        return job_ask(job, context, answers);
    }
    status = status ? status : anim_open_files(context, job->inputs, list_length(job->inputs), &input);
    if (status == ANIM_OK) {
        status = job->verb == JOB_EXPORT   ? anim_export(input, job->outputs, list_length(job->outputs))
                 : job->verb == JOB_STREAM ? input_stream(input, job->outputs, answers)
                 : job->verb == JOB_NODES  ? input_ask_about_nodes(input, answers)
                 : job->verb == JOB_TRACE  ? anim_trace(input, answer_add, answers)
                                           : input_inspect(input, answers);
    }
    anim_input_free(input);
    return status;
}

static Outcome job_run(const FaultJob *job, FaultKind kind, long turn) {
    if (job->piped) {
        pipe_to_standard_input(job->piped);
    }
    Outcome outcome = {.status = ANIM_FAILED, .error = "out of memory"};
    fault_arm(kind, turn);
    AnimContext *context = anim_context_create();
    if (context) {
        outcome.status = job_call(job, context, &outcome.answers);
        outcome.error[0] = '\0';
    }
    for (size_t i = 0; context && !outcome.error[0] && i < anim_diagnostic_count(context); i++) {
        if (anim_diagnostic_severity(context, i) == ANIM_ERROR) {
            snprintf(outcome.error, sizeof outcome.error, "%s",
                     anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN));
        }
    }
    anim_context_free(context);
    outcome.fault = fault_disarm();
    outcome.files = outputs_sum();
    return outcome;
}

static bool names_cause(const char *error, FaultKind kind) {
    if (kind == FAULT_ALLOCATION || kind == FAULT_ALL_MEMORY) {
        return strstr(error, "memory");
    }
    return strstr(error, "No space left") || strstr(error, "disk is full") ||
           strstr(error, "Input/output error") || strstr(error, "Too many open files");
}

/* NULL if nothing is wrong. */
static const char *outcome_flaw(const Outcome *outcome, const Outcome *sound, uint64_t old_files,
                                FaultKind kind) {
    if (outcome->status == ANIM_OK) {
        bool is_same = outcome->files == sound->files && outcome->answers == sound->answers;
        return !is_same ? "another result" : outcome->error[0] ? "success with an error" : NULL;
    }
    if (kind == FAULT_CANCEL && outcome->files == old_files) {
        return outcome->status != ANIM_CANCELLED || outcome->error[0] ? "not a quiet cancellation" : NULL;
    }
    return outcome->files != old_files          ? "the old files changed"
           : outcome->status != ANIM_FAILED     ? "the wrong status"
           : !names_cause(outcome->error, kind) ? "no error that names the cause"
                                                : NULL;
}

/* Returns how many turns went wrong. */
static int job_fail_in_turn(const FaultJob *job, FaultKind kind) {
    outputs_reset();
    uint64_t old_files = outputs_sum();
    Outcome sound = job_run(job, FAULT_NONE, 0), outcome = sound;
    if (sound.status != ANIM_OK) {
        fail_msg("%s fails without a fault: %s", job->name, sound.error);
    }
    int flaws = 0, failures = 0, descriptors = open_descriptors();
    for (long turn = 1; turn == 1 || outcome.fault; turn++) {
        if (outcome.files != old_files) {
            outputs_reset();
        }
        outcome = job_run(job, kind, turn);
        failures += outcome.status != ANIM_OK;
        const char *flaw = outcome_flaw(&outcome, &sound, old_files, kind);
        if (flaw) {
            print_error("%s, call %ld (%s): %s\n%s", job->name, turn, outcome.fault ? outcome.fault : "none",
                        flaw, outcome.error);
            flaws++;
        }
    }
    bool is_out_of_reach =
        kind == FAULT_CANCEL ? job->verb >= JOB_NODES : kind >= FAULT_FILE_CALL && job->verb == JOB_ASK;
    if (failures == 0 && !is_out_of_reach) {
        print_error("%s: no fault made it fail\n", job->name);
        flaws++;
    }
    assert_int_equal(open_descriptors(), descriptors);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); /* no child is left */
    return flaws;
}

static bool is_chosen(const FaultJob *job) {
    for (char **name = chosen_jobs; *name; name++) {
        if (strcmp(*name, job->name) == 0) {
            return true;
        }
    }
    return !*chosen_jobs;
}

static void all_jobs_fail_in_turn(FaultKind kind) {
    fault_jobs_write_inputs();
    int flaws = 0;
    for (size_t i = 0; i < fault_job_count; i++) {
        flaws += is_chosen(&fault_jobs[i]) ? job_fail_in_turn(&fault_jobs[i], kind) : 0;
    }
    assert_int_equal(flaws, 0);
}

static void each_allocation_fails(void **state) {
    (void)state;
    all_jobs_fail_in_turn(FAULT_ALLOCATION);
}

static void memory_runs_out_at_each_allocation(void **state) {
    (void)state;
    all_jobs_fail_in_turn(FAULT_ALL_MEMORY);
}

static void each_file_call_fails(void **state) {
    (void)state;
    all_jobs_fail_in_turn(FAULT_FILE_CALL);
}

static void each_file_call_fails_without_unnamed_files(void **state) {
    (void)state;
    all_jobs_fail_in_turn(FAULT_PLAIN_FILE_CALL);
}

static void each_report_of_progress_cancels(void **state) {
    (void)state;
    all_jobs_fail_in_turn(FAULT_CANCEL);
}

int main(int argc, char **argv) {
    chosen_jobs = argv + (argc > 0);
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(each_allocation_fails),
        FOLDER_TEST(memory_runs_out_at_each_allocation),
        FOLDER_TEST(each_file_call_fails),
        FOLDER_TEST(each_file_call_fails_without_unnamed_files),
        FOLDER_TEST(each_report_of_progress_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
