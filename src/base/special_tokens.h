// The ids that every vocabulary starts with.
#ifndef CLSEQ_BASE_SPECIAL_TOKENS_H
#define CLSEQ_BASE_SPECIAL_TOKENS_H

enum { TOKEN_PAD, TOKEN_UNK, TOKEN_BOS, TOKEN_EOS };

#endif
