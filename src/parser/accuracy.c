#include "parser/accuracy.h"

#include "parser/alignment.h"

static ConlluField without_subtype(ConlluField label) {
    const char *colon = memchr(label.text, ':', label.size);
    return (ConlluField){label.text, colon ? (size_t)(colon - label.text) : label.size};
}

static void count_word(Accuracy *accuracy, bool attached, ConlluField gold_label, ConlluField system_label) {
    accuracy->attached += attached;
    accuracy->labelled += attached && conllu_fields_equal(without_subtype(gold_label), without_subtype(system_label));
}

static ConlluField label_of(const TextWord *word) {
    return conllu_word_field(word->sentence, word->index, CONLLU_DEPREL);
}

// NULL for the root.
static const TextWord *head_of(const TextWord *word) {
    int head = word->sentence->words[word->index].head;
    return head == word->sentence->length ? NULL : word - word->index + head;
}

static Accuracy count_aligned(const WordText *gold, const WordText *system) {
    Accuracy accuracy = {.gold_words = gold->count, .system_words = system->count};
    for (const TextWord *word = system->words; word < system->words + system->count; word++) {
        if (!word->partner)
            continue;
        const TextWord *head = head_of(word), *gold_head = head_of(word->partner);
        count_word(&accuracy, head ? gold_head && head->partner == gold_head : !gold_head, label_of(word->partner),
                   label_of(word));
    }
    return accuracy;
}

Status accuracy_of_treebank(const Treebank *gold, const char *gold_name, const Treebank *system,
                            const char *system_name, Accuracy *accuracy) {
    WordText gold_text = {.name = gold_name}, system_text = {.name = system_name};
    Status status = word_text_build(gold, &gold_text);
    if (!status)
        status = word_text_build(system, &system_text);
    if (!status)
        status = word_texts_align(&gold_text, &system_text);
    if (!status)
        *accuracy = count_aligned(&gold_text, &system_text);
    word_text_free(&gold_text);
    word_text_free(&system_text);
    return status;
}

Accuracy accuracy_of_arcs(const Treebank *gold, const Arc *arcs) {
    Accuracy accuracy = {.gold_words = gold->words, .system_words = gold->words};
    for (const ConlluSentence *sentence = gold->sentences; sentence < gold->sentences + gold->count; sentence++)
        for (int word = 0; word < sentence->length; word++, arcs++)
            count_word(&accuracy, arcs->head == sentence->words[word].head,
                       conllu_word_field(sentence, word, CONLLU_DEPREL),
                       (ConlluField){arcs->label, strlen(arcs->label)});
    return accuracy;
}
