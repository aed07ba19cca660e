#include "io/formats/conllu.h"

#include <stdio.h>

enum { NO_NUMBER = -1, QUOTED_BYTES = 40 };

// A sentence that is being read.
typedef struct {
    ConlluSentence *sentence;
    bool trees;
    int token_line, token_last; // of the last multiword token
    int faulty_line;            // among the sentence's
} Reading;

// As much of a field as a message shows, in whole characters.
static int quoted_size(ConlluField field) {
    size_t size = field.size < QUOTED_BYTES ? field.size : QUOTED_BYTES;
    while (size < field.size && (field.text[size] & 0xc0) == 0x80)
        size--;
    return (int)size;
}

static ConlluField trimmed(ConlluField field) {
    while (field.size && field.text[field.size - 1] == ' ')
        field.size--;
    for (; field.size && *field.text == ' '; field.size--)
        field.text++;
    return field;
}

static const char *column_start(const char *line, ConlluColumn column) {
    for (int tabs = 0; tabs < (int)column; line++)
        tabs += *line == '\t';
    return line;
}

ConlluField conllu_field(const ConlluSentence *sentence, int line, ConlluColumn column) {
    const char *text = column_start(line_list_at(&sentence->lines, (size_t)line), column);
    return trimmed((ConlluField){text, strcspn(text, "\t")});
}

static int whole_number(const char *text, size_t size) {
    if (size == 0 || size > 9 || strspn(text, "0123456789") < size)
        return NO_NUMBER;
    return (int)strtol(text, NULL, 10);
}

// Empty columns after the tenth, as a spreadsheet leaves them, do not count.
static Status check_columns(const char *text) {
    int columns = 1, filled = 0;
    for (; *text; text++) {
        columns += *text == '\t';
        filled = *text == '\t' || *text == ' ' ? filled : columns;
    }
    if (columns == 1)
        return fail(FAULT_INPUT, "no tab: a line of CoNLL-U has 10 columns with tabs between them, or starts with #");
    if (columns < CONLLU_COLUMNS || filled > CONLLU_COLUMNS)
        return fail(FAULT_INPUT, "%d columns, where CoNLL-U has 10", columns < CONLLU_COLUMNS ? columns : filled);
    return OK;
}

// Leaves HEAD as the file counts it.
static Status read_arc(const ConlluSentence *sentence, ConlluWord *word) {
    ConlluField head = conllu_field(sentence, word->line, CONLLU_HEAD);
    word->head = whole_number(head.text, head.size);
    if (word->head == NO_NUMBER)
        return fail(FAULT_INPUT, "HEAD is '%.*s', not the number of a word or 0", quoted_size(head), head.text);
    if (!conllu_field(sentence, word->line, CONLLU_DEPREL).size)
        return fail(FAULT_INPUT, "DEPREL is empty");
    return OK;
}

static Status add_word(Reading *reading, int line) {
    ConlluSentence *sentence = reading->sentence;
    if (sentence->length == CONLLU_WORD_LIMIT)
        return fail(FAULT_INPUT, "the sentence has more than the limit of %d words", CONLLU_WORD_LIMIT);
    TRY(RESERVE(sentence->words, sentence->capacity, sentence->length + 1));
    int index = sentence->length++;
    ConlluWord *word = &sentence->words[index];
    *word = index <= reading->token_last ? (ConlluWord){line, reading->token_line, reading->token_last, 0}
                                         : (ConlluWord){line, line, index, 0};
    return reading->trees ? read_arc(sentence, word) : OK;
}

// A word, a multiword token or an empty node.
static Status read_row(Reading *reading, int line) {
    const ConlluSentence *sentence = reading->sentence;
    ConlluField id = conllu_field(sentence, line, CONLLU_ID);
    size_t digits = strspn(id.text, "0123456789");
    char mark = (char)(digits < id.size ? id.text[digits] : '\0');
    int first = whole_number(id.text, digits);
    int second = mark ? whole_number(id.text + digits + 1, id.size - digits - 1) : 0;
    if (first == NO_NUMBER || second == NO_NUMBER || (mark && mark != '-' && mark != '.'))
        return fail(FAULT_INPUT, "ID is '%.*s', not a number such as 3, 3-4 or 3.1", quoted_size(id), id.text);
    if (mark == '.')
        return OK;
    if (first != sentence->length + 1)
        return fail(FAULT_INPUT, "ID is %.*s where word %d comes next%s", (int)id.size, id.text, sentence->length + 1,
                    first == 1 ? ": a blank line must end each sentence" : "");
    if (!conllu_field(sentence, line, CONLLU_FORM).size)
        return fail(FAULT_INPUT, "FORM is empty");
    if (!mark)
        return add_word(reading, line);
    if (second < first || sentence->length <= reading->token_last)
        return fail(FAULT_INPUT, "the multiword token %d-%d %s", first, second,
                    second < first ? "runs backwards" : "overlaps the one before it");
    reading->token_line = line;
    reading->token_last = second - 1;
    return OK;
}

static Status add_line(Reading *reading, Line line) {
    ConlluSentence *sentence = reading->sentence;
    if (!sentence->lines.count)
        sentence->first_line = line.number;
    reading->faulty_line = (int)sentence->lines.count;
    TRY(line_list_add(&sentence->lines, line.text, line.size));
    if (line.text[strspn(line.text, " ")] == '#')
        return OK;
    TRY(check_columns(line.text));
    return read_row(reading, reading->faulty_line);
}

static Status check_tree(Reading *reading) {
    ConlluWord *words = reading->sentence->words;
    int length = reading->sentence->length, root = -1;
    for (int word = 0; word < length; word++) {
        reading->faulty_line = words[word].line;
        if (words[word].head > length)
            return fail(FAULT_INPUT, "HEAD is %d in a sentence of %d words", words[word].head, length);
        if (words[word].head == 0 && root >= 0)
            return fail(FAULT_INPUT, "a second root: word %d has HEAD 0 too", root + 1);
        root = words[word].head == 0 ? word : root;
        words[word].head = words[word].head ? words[word].head - 1 : length;
    }
    for (int word = 0; word < length; word++) {
        int at = word; // all words before this one lead to the root
        for (int hops = 0; at >= word && at < length; hops++, at = words[at].head) {
            reading->faulty_line = words[at].line;
            if (hops == length)
                return fail(FAULT_INPUT, "the heads form a cycle through word %d", at + 1);
        }
    }
    return OK;
}

static Status finish_sentence(Reading *reading) {
    reading->faulty_line = reading->token_line;
    if (reading->token_last >= reading->sentence->length)
        return fail(FAULT_INPUT, "the multiword token runs past the sentence's last word");
    return reading->trees ? check_tree(reading) : OK;
}

static Status read_sentence(LineReader *reader, bool trees, ConlluSentence *sentence) {
    Reading reading = {.sentence = sentence, .trees = trees, .token_last = -1};
    Status status = OK;
    for (bool complete = false; !complete && !status;) {
        Line line;
        TRY(lines_next(reader, &line));
        bool blank = !line.text || strspn(line.text, " \t") == line.size;
        complete = !line.text || (blank && sentence->lines.count);
        status = complete ? finish_sentence(&reading) : blank ? OK : add_line(&reading, line);
    }
    return status_prefix(status, "%s, line %zu", lines_name(reader),
                         sentence->first_line + (size_t)reading.faulty_line);
}

static void sentence_free(ConlluSentence *sentence) {
    line_list_free(&sentence->lines);
    free(sentence->words);
}

Status conllu_open(const char *path, const char *encoding, LineReader **reader) {
    return lines_open(path, (TextOptions){encoding, NORMALIZE_NONE, .verbatim = true}, reader);
}

Status conllu_read(LineReader *reader, bool trees, Treebank *treebank, bool *ended) {
    TRY(RESERVE(treebank->sentences, treebank->capacity, treebank->count + 1));
    ConlluSentence sentence = {0};
    Status status = read_sentence(reader, trees, &sentence);
    *ended = !sentence.lines.count;
    if (status || *ended || (trees && !sentence.length)) {
        sentence_free(&sentence);
        return status;
    }
    treebank->sentences[treebank->count++] = sentence;
    treebank->words += (size_t)sentence.length;
    return OK;
}

Status treebank_read(const char *path, const char *encoding, Treebank *treebank) {
    LineReader *reader;
    TRY(conllu_open(path, encoding, &reader));
    Status status = OK;
    for (bool ended = false; !ended && !status;)
        status = conllu_read(reader, true, treebank, &ended);
    if (!status && !treebank->count)
        status = fail(FAULT_INPUT, "%s holds no sentence", lines_name(reader));
    lines_close(reader);
    return status;
}

void treebank_free(Treebank *treebank) {
    for (size_t i = 0; i < treebank->count; i++)
        sentence_free(&treebank->sentences[i]);
    free(treebank->sentences);
    *treebank = (Treebank){0};
}

// Writes a word's line up to the tab before DEPS, and moves `*text` there.
static Status write_arc(const char **text, Arc arc, int length, TextBuffer *output) {
    char head[16];
    int size = snprintf(head, sizeof head, "%d\t", arc.head == length ? 0 : arc.head + 1);
    TRY(text_buffer_add(output, *text, (size_t)(column_start(*text, CONLLU_HEAD) - *text)));
    TRY(text_buffer_add(output, head, (size_t)size));
    *text = column_start(*text, CONLLU_DEPS) - 1;
    return text_buffer_add(output, arc.label, strlen(arc.label));
}

Status conllu_write(const ConlluSentence *sentence, const Arc *arcs, TextBuffer *output) {
    int word = 0;
    for (size_t line = 0; line < sentence->lines.count; line++) {
        const char *text = line_list_at(&sentence->lines, line);
        if (word < sentence->length && sentence->words[word].line == (int)line)
            TRY(write_arc(&text, arcs[word++], sentence->length, output));
        TRY(text_buffer_add(output, text, strlen(text)));
        TRY(text_buffer_add(output, "\n", 1));
    }
    return text_buffer_add(output, "\n", 1);
}
