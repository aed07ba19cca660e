extern "C" {
#include "io/tokenizer/spm.h"
}

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>

struct Spm {
    sentencepiece::SentencePieceProcessor processor;
};

namespace {

class LineIterator : public sentencepiece::SentenceIterator {
  public:
    explicit LineIterator(const LineList *lines) : lines_(lines), line_(line_list_at(lines, 0)) {}

    bool done() const override {
        return index_ >= lines_->count;
    }
    void Next() override {
        if (++index_ < lines_->count)
            line_ = line_list_at(lines_, index_);
    }
    const std::string &value() const override {
        return line_;
    }
    sentencepiece::util::Status status() const override {
        return {};
    }

  private:
    const LineList *lines_;
    size_t index_ = 0;
    std::string line_;
};

// No exception may cross into C. A damaged model can raise one, from deep inside the library.
template <typename Work> Status guarded(Work work) {
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return fail_memory();
    } catch (const std::exception &error) {
        return fail(FAULT_INPUT, "SentencePiece failed: %s", error.what());
    }
}

Status checked(const sentencepiece::util::Status &status) {
    if (status.ok())
        return OK;
    const char *message = status.message();
    return fail(FAULT_INPUT, "SentencePiece failed: %.*s", static_cast<int>(std::strcspn(message, "\n")), message);
}

std::string_view view_of(Bytes bytes) {
    return {static_cast<const char *>(bytes.bytes), bytes.size};
}

} // namespace

Status spm_train(const LineList *counted_words, int size, char **model, size_t *model_size) {
    return guarded([&]() -> Status {
        const std::unordered_map<std::string, std::string> settings = {
            {"model_type", "bpe"},
            {"input_format", "tsv"},
            {"vocab_size", std::to_string(size)},
            {"hard_vocab_limit", "false"},
            {"byte_fallback", "true"},
            {"character_coverage", "1"},
            {"normalization_rule_name", "identity"},
            {"pad_id", "0"},
            {"unk_id", "1"},
            {"bos_id", "2"},
            {"eos_id", "3"},
            {"num_threads", "1"},
            {"minloglevel", "2"},
        };
        LineIterator words(counted_words);
        std::string saved;
        TRY(checked(sentencepiece::SentencePieceTrainer::Train(settings, &words, &saved)));
        *model = static_cast<char *>(std::malloc(saved.size()));
        if (!*model)
            return fail_memory();
        *model_size = saved.copy(*model, saved.size());
        return OK;
    });
}

Status spm_load(Bytes model, Spm **spm) {
    return guarded([&]() -> Status {
        auto loaded = std::make_unique<Spm>();
        if (model.size > INT32_MAX || !loaded->processor.LoadFromSerializedProto(view_of(model)).ok())
            return fail(FAULT_INPUT, "not a SentencePiece model, or a corrupt one");
        *spm = loaded.release();
        return OK;
    });
}

void spm_free(Spm *spm) {
    delete spm;
}

int spm_size(const Spm *spm) {
    return spm->processor.GetPieceSize();
}

PieceKind spm_piece(const Spm *spm, int number, Bytes *text) {
    const std::string &piece = spm->processor.IdToPiece(number);
    *text = {piece.data(), piece.size()};
    if (spm->processor.IsControl(number) || spm->processor.IsUnknown(number))
        return PIECE_SPECIAL;
    return spm->processor.IsByte(number) ? PIECE_BYTE : PIECE_TEXT;
}

Status spm_encode(const Spm *spm, Bytes text, Status (*take)(void *context, int number), void *context) {
    return guarded([&]() -> Status {
        std::vector<int> numbers;
        TRY(checked(spm->processor.Encode(view_of(text), &numbers)));
        for (int number : numbers)
            TRY(take(context, number));
        return OK;
    });
}
