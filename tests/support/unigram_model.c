#include "support/unigram_model.h"

#include "io/text/text_buffer.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *write_unigram_model(Scratch *scratch, const char *const *pieces, size_t count) {
    enum { NORMAL = 1, UNKNOWN = 2, CONTROL = 3 };
    TextBuffer model = {0};
    for (size_t i = 0; i < count; i++) {
        char entry[64]; // a protocol buffer of the text, the score and the type
        int size = (int)strlen(pieces[i]);
        int type = !strcmp(pieces[i], "<unk>") ? UNKNOWN : !strcmp(pieces[i], "</s>") ? CONTROL : NORMAL;
        (void)snprintf(entry, sizeof entry, "\n%c\n%c%s\25\1\1\200\277\30%c", size + 9, size, pieces[i], type);
        assert_ok(text_buffer_add(&model, entry, strlen(entry)));
    }
    const char *path = scratch_write(scratch, "own.model", model.text, model.size);
    free(model.text);
    return path;
}
