/* The ways to make an output smaller, from the least visible to the most. */
#ifndef ANIM_OUTPUT_BUDGET_STEPS_H
#define ANIM_OUTPUT_BUDGET_STEPS_H

#include "codec/format.h"

#define MAX_CANDIDATES 80

/* One way to write the output. */
typedef struct {
    Quality quality;
    double stride; /* one frame in this many is kept */
    int width;     /* in pixels */
    /* A rough forecast of log(bytes as asked / bytes now). It rises along a list, and only spaces the
     * candidates for the search, which measures the true slope. */
    double saving;
} Candidate;

/* Candidates that are ever smaller and worse. */
typedef struct {
    Candidate items[MAX_CANDIDATES];
    int count;
    int detail_count; /* the first candidates, which keep every frame */
} CandidateList;

/* What decides which steps can save anything. */
typedef struct {
    int colors;         /* about how many the file has as asked */
    int64_t frames;     /* of the source */
    double period;      /* seconds between them */
    unsigned abilities; /* the TAKES_ flags of the steps to use */
    int width, least_width;
    bool shrinks_last;
} SourceFacts;

/* From `asked`, which comes first, to the worst that is still worth watching. */
void list_everything(CandidateList *list, Quality asked, const SourceFacts *facts);
/* Each picture quality of `everything`, down to that of `last`, at the frame rate of `last`. */
void list_details(CandidateList *list, const CandidateList *everything, const Candidate *last);
/* Each `--lossy` of `everything`, up to that of `last`, with the rest as in `last`. */
void list_lossy(CandidateList *list, const CandidateList *everything, const Candidate *last);
/* Small steps from every frame down to the frame rate of `last`, at its picture quality. */
void list_rates(CandidateList *list, const Candidate *last);
/* Whether they differ at most in frame rate and effort. */
bool same_detail(const Candidate *a, const Candidate *b);

static inline const Candidate *list_last(const CandidateList *list) {
    return &list->items[list->count - 1];
}

#endif
