/* The codes in a table of rules. mcu_gen/text/spoken/assembler.py describes its layout. */
#ifndef TTS_RULES_H
#define TTS_RULES_H

/* Offsets in a table's header. All but TTS_RULES_FIRST_LETTER hold addresses. */
enum { TTS_RULES_STEP = 0, TTS_RULES_PIECE = 2, TTS_RULES_FOLDS = 4, TTS_RULES_FRAGMENTS = 6 };
enum { TTS_RULES_FIRST_LETTER = 8, TTS_RULES_SHORTCUTS = 9 };

/* Rules see each character as a one-byte symbol: ASCII, one of these, or a table's own from 128. */
enum {
    TTS_SYMBOL_END,
    TTS_SYMBOL_HIDDEN, /* behind the fence, or out of sight */
    TTS_SYMBOL_UNKNOWN,
    TTS_SYMBOL_IGNORED,
    TTS_SYMBOL_FIXED_SPACE /* ignored between a number's thousands, and otherwise a space */
};

enum {
    TTS_DO_RETURN,
    TTS_DO_ENTER,   /* save the state */
    TTS_DO_TURN,    /* save the state, and read backward */
    TTS_DO_LOOKED,  /* go back to the saved state */
    TTS_DO_PEEKED,  /* go back to its place in the text */
    TTS_DO_MUTED,   /* unsay what was said since */
    TTS_DO_COPIED,  /* say the text that was read since, instead */
    TTS_DO_SWAP,    /* exchange what was said since the last two saves */
    TTS_DO_REJECT,  /* forget the last choice, and fail */
    TTS_DO_ACCEPT,  /* forget the last choice, and return */
    TTS_DO_COMPARE, /* flag which is the greater of the two numbers ahead, a symbol apart */
    /* With a byte: */
    TTS_DO_TRY,    /* a choice: on failure, go on so far ahead */
    TTS_DO_COMMIT, /* forget the last choice, and jump ahead */
    TTS_DO_REPEAT, /* forget it, and jump back if any text was read since */
    TTS_DO_SET,
    TTS_DO_CLEAR,
    TTS_DO_IF,
    TTS_DO_MATCH, /* read this symbol */
    /* With an address: */
    TTS_DO_CALL,
    TTS_DO_LIST,
    /* With a length and so many bytes: */
    TTS_DO_SAY,
    TTS_DO_APPEND, /* say without a space */
    TTS_DO_NEXT,   /* the next symbol is in one of these ranges */
    TTS_DO_ONE,    /* read a symbol in these ranges */
    TTS_DO_RUN,    /* read a least to a most number of them */
    /* The first of many one-byte forms: */
    TTS_DO_SHORT_MATCH = 32, /* of the symbols 32 to 63 */
    TTS_DO_SHORT_TRY = 64,
    TTS_DO_SHORT_COMMIT = 112,
    TTS_DO_SHORTCUT = 128 /* for any instruction, by the header's addresses */
};

/* The flags above those that the caller sees. */
enum { TTS_FLAG_BACKWARD = 64, TTS_FLAG_INFLECTED = 128 };
enum { TTS_FLAG_RISING = 256, TTS_FLAG_FALLING = 512 };
enum { TTS_LIST_ANY_CASE = 1, TTS_LIST_PARTIAL = 2, TTS_LIST_SAYS = 4 };
/* In what is said: what follows belongs to the plain form, to the inflected one, or to both. */
enum { TTS_FORM_PLAIN = 1, TTS_FORM_INFLECTED, TTS_FORM_BOTH };

#endif
