#include "support/pretend_model.h"
#include "support/testing.h"

#include "seq2seq/text/habits_learn.h"

enum { MOST_HYPOTHESES = 4, MOST_TOKENS = 4096 };

void pretend_add(PretendModel *model, int times, const char *source, const char *target) {
    for (int i = 0; i < times; i++) {
        assert_ok(line_list_add(&model->sources, source, strlen(source)));
        assert_ok(line_list_add(&model->targets, target, strlen(target)));
    }
}

void pretend_train(PretendModel *model, TokenKind kind, bool habits) {
    const LineList *sources = &model->sources, *targets = &model->targets;
    assert_ok(tokenizer_train((TokenizerOptions){{kind, kind}, .vocab = 1000}, sources, targets, &model->tokenizer));
    assert_ok(lexicon_learn(&model->lexicon, sources, targets));
    if (habits)
        assert_ok(habits_learn(&model->habits, NULL, model->tokenizer, &model->lexicon, sources, targets));
    model->language = language_of(model->tokenizer, &model->lexicon, &model->habits);
    model->options = (PassageOptions){{&model->language, NULL, true, 100, 200, false}, .n_best = 1};
}

void pretend_free(PretendModel *model) {
    line_list_free(&model->sources);
    line_list_free(&model->targets);
    tokenizer_free(model->tokenizer);
    lexicon_free(&model->lexicon);
    habits_free(&model->habits);
    language_free(&model->language);
    free(model->shown.text);
    translations_free(model->translations, model->translation_count);
    *model = (PretendModel){0};
}

static void prepare(PretendModel *model, const char *line, LineList *lines, Passage *passage) {
    assert_ok(line_list_add(lines, line, strlen(line)));
    assert_ok(passage_prepare(passage, lines, model->options));
}

const char *pretend_read(PretendModel *model, const char *line) {
    LineList lines = {0};
    Passage passage;
    prepare(model, line, &lines, &passage);
    assert_ok(text_buffer_set(&model->shown, "", 0));
    for (size_t i = 0; i < passage.segments.count; i++) {
        const TextBuffer *text = &passage.reading.shown.text;
        if (passage.segments.items[i].copied)
            continue;
        assert_ok(reading_make(&model->language, &passage.segments.items[i], 0, &passage.reading));
        assert_ok(text_buffer_add(&model->shown, " | ", model->shown.size ? 3 : 0));
        assert_ok(text_buffer_add(&model->shown, text->text, text->size));
    }
    passage_free(&passage);
    line_list_free(&lines);
    return model->shown.text;
}

static bool begins_word(const Tokenizer *tokenizer, int32_t id) {
    return strncmp(tokenizer_piece(tokenizer, id), "▁", strlen("▁")) == 0;
}

// Punctuation counts as a word of its own. Past the last word comes the end of the sentence.
static int token_of_word(const Tokenizer *tokenizer, Sentence source, long word) {
    int token = 0;
    for (; token + 1 < source.length; token++) {
        int32_t id = source.ids[token];
        if ((token == 0 || begins_word(tokenizer, id) || is_pause(code_at(tokenizer_piece(tokenizer, id)))) &&
            word-- == 0)
            break;
    }
    return token;
}

typedef struct {
    IdList ids;
    Peak peaks[MOST_TOKENS];
} Written;

// Returns the rest of the script.
static const char *write_script(const Tokenizer *tokenizer, Sentence source, const char *script, Written *written) {
    TextBuffer text = {0};
    for (char *end; *script && *script != '|'; script = end + (*end == ' ')) {
        size_t joined = *script == '~', size = strcspn(script, "@"), before = written->ids.count;
        Peak peak = {token_of_word(tokenizer, source, strtol(script + size + 1, &end, 10)), 0.8F};
        assert_ok(text_buffer_add(&text, " ", text.size && !joined));
        assert_ok(text_buffer_add(&text, script + joined, size - joined));
        written->ids.count = 0;
        assert_ok(tokenizer_encode(tokenizer, SIDE_TARGET, text.text, &written->ids));
        for (size_t i = before; i < written->ids.count; i++)
            written->peaks[i] = peak;
    }
    free(text.text);
    written->peaks[written->ids.count] = (Peak){source.length - 1, 0.8F};
    assert_ok(id_list_add(&written->ids, TOKEN_EOS));
    return script + (*script ? 2 : 0);
}

static void offer(PretendModel *model, Passage *passage, size_t sentence, const char *script) {
    static Written written[MOST_HYPOTHESES];
    Sentence source = sentence_list_at(&passage->sentences, sentence);
    Hypothesis found[MOST_HYPOTHESES];
    size_t count = 0;
    do {
        Written *next = &written[count];
        next->ids = (IdList){0};
        if (script)
            script = write_script(model->tokenizer, source, script, next);
        for (int i = 0; !script && i < source.length; i++) {
            assert_ok(id_list_add(&next->ids, source.ids[i]));
            next->peaks[i] = (Peak){i, 0.8F};
        }
        float logprob = -1 - (float)count / 10;
        found[count++] = (Hypothesis){{next->ids.ids, (int)next->ids.count},
                                      logprob,
                                      .score = logprob,
                                      .peaks = model->blind ? NULL : next->peaks};
    } while (script && *script);
    assert_ok(passage_offer(passage, sentence, found, count, MOST_TOKENS));
    while (count > 0)
        free(written[--count].ids.ids);
}

const Translation *pretend_translate(PretendModel *model, const char *line, const char *script) {
    LineList lines = {0};
    Passage passage;
    prepare(model, line, &lines, &passage);
    for (int round = 0; round < MOST_VARIANTS; round++)
        for (size_t i = 0; i < passage.sentences.count; i++)
            if (passage_wants(&passage, i, round))
                offer(model, &passage, i, script);
    translations_free(model->translations, model->translation_count);
    model->translation_count = model->options.n_best;
    assert_ok(ALLOCATE(model->translations, model->translation_count));
    assert_ok(passage_join(&passage, model->translations));
    passage_free(&passage);
    line_list_free(&lines);
    return model->translations;
}
