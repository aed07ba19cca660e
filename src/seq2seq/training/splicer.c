#include "seq2seq/training/splicer.h"

#include "base/memory.h"
#include "seq2seq/training/letter_aligner.h"

#include <stdlib.h>
#include <string.h>

enum { TRIES = 32 };

static Status find_joints(Splicer *splicer, const LetterAligner *aligner, const Example *examples, size_t count) {
    TRY(ALLOCATE(splicer->row_starts, count + 1));
    size_t found = 0, capacity = 0;
    for (size_t row = 0; row < count; row++) {
        Example example = examples[row];
        splicer->longest_source = max_int(splicer->longest_source, example.source.length);
        splicer->longest_target = max_int(splicer->longest_target, example.target.length);
        AlignedLetter letters[LONGEST_ALIGNED];
        int aligned = letter_aligner_align(aligner, example, letters) ? example.source.length - 1 : 0;
        TRY(RESERVE(splicer->joints, capacity, found + (size_t)aligned));
        for (int i = 0; i < aligned; i++)
            splicer->joints[found++] = (Joint){(int)row, i, letters[i].target_start, letters[i].unit};
        splicer->row_starts[row + 1] = found;
    }
    return OK;
}

// A counting sort, in which each unit's end moves down to its start.
static Status sort_by_unit(Splicer *splicer, size_t joints, size_t units) {
    TRY(ALLOCATE(splicer->by_unit, joints));
    TRY(ALLOCATE(splicer->unit_starts, units + 1));
    for (size_t i = 0; i < joints; i++)
        splicer->unit_starts[splicer->joints[i].unit]++;
    for (size_t unit = 0; unit < units; unit++)
        splicer->unit_starts[unit + 1] += splicer->unit_starts[unit];
    for (size_t i = 0; i < joints; i++)
        splicer->by_unit[--splicer->unit_starts[splicer->joints[i].unit]] = splicer->joints[i];
    return OK;
}

Status splicer_learn(Splicer *splicer, const Example *examples, size_t count, int vocabulary) {
    LetterAligner aligner = {0};
    Status status = letter_aligner_learn(&aligner, examples, count, letter_aligner_stride(count), vocabulary);
    if (!status)
        status = find_joints(splicer, &aligner, examples, count);
    if (!status)
        status = sort_by_unit(splicer, splicer->row_starts[count], aligner.units.strings.count);
    letter_aligner_free(&aligner);
    return status;
}

void splicer_free(Splicer *splicer) {
    free(splicer->joints);
    free(splicer->by_unit);
    free(splicer->row_starts);
    free(splicer->unit_starts);
    *splicer = (Splicer){0};
}

static Joint draw_joint(const Joint *joints, const size_t *starts, int group, Random *random) {
    return joints[starts[group] + random_below(random, starts[group + 1] - starts[group])];
}

static Sentence join(Sentence head, int head_end, Sentence tail, int tail_start, int32_t *room) {
    int kept = tail.length - tail_start;
    memcpy(room, head.ids, (size_t)head_end * sizeof *room);
    memcpy(room + head_end, tail.ids + tail_start, (size_t)kept * sizeof *room);
    return (Sentence){room, head_end + kept};
}

static bool same_ends(Sentence a, int a_start, Sentence b, int b_start) {
    int length = a.length - a_start;
    return length == b.length - b_start && !memcmp(a.ids + a_start, b.ids + b_start, (size_t)length * sizeof *a.ids);
}

// A batch holds rows of about one length, and is padded to its longest.
static bool suits_batch(int length, Sentence own, int longest) {
    return abs(length - own.length) <= 1 && length > 1 && length <= longest;
}

Example splicer_draw(const Splicer *splicer, const Example *examples, int row, Random *random, int32_t *room) {
    Example head = examples[row];
    for (int i = 0; i < TRIES && splicer->row_starts[row + 1] > splicer->row_starts[row]; i++) {
        Joint from = draw_joint(splicer->joints, splicer->row_starts, row, random);
        Joint to = draw_joint(splicer->by_unit, splicer->unit_starts, from.unit, random);
        Example tail = examples[to.row];
        int source_length = from.source + tail.source.length - to.source;
        int target_length = from.target + tail.target.length - to.target;
        bool is_new = to.row != row && from.source + to.source > 0 &&
                      !same_ends(head.source, from.source, tail.source, to.source);
        if (is_new && suits_batch(source_length, head.source, splicer->longest_source) &&
            suits_batch(target_length, head.target, splicer->longest_target))
            return (Example){join(head.source, from.source, tail.source, to.source, room),
                             join(head.target, from.target, tail.target, to.target, room + source_length)};
    }
    return head;
}
