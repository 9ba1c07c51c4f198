/* A backtracking matcher for parsing expressions that also write. The rules cannot recurse, and see
 * a bounded part of the text, so a step takes bounded time and memory. */
#include "tts_spoken.h"

#include "tts_rules.h"

/* What one call may do, in the time of a simple instruction of the rules. */
#define TTS_SLICE_WORK 250
#define TTS_MOST_SPACES 32 /* before a token; more are a step of their own */
#define TTS_LONGEST_PAUSE_MS 60000u

enum { TTS_RULE_FAILED, TTS_RULE_MATCHED, TTS_RULE_UNFINISHED };

#define TTS_IS_CHOICE 0x8000u /* in `resume`: a failure goes there */

static const uint8_t *tts_address(const tts_matcher_t *m, const uint8_t *bytes) {
    return m->rules + (bytes[0] | (bytes[1] & 127) << 8);
}

static bool tts_is_space(uint32_t byte) {
    return byte == ' ' || byte - '\t' <= '\r' - '\t';
}

static bool tts_is_digit(unsigned symbol) {
    return symbol - '0' < 10;
}

static bool tts_is_visible(uint32_t byte) {
    return byte - '!' <= '~' - '!';
}

static unsigned tts_fold(const tts_matcher_t *m, uint32_t code) {
    const uint8_t *run = tts_address(m, m->rules + TTS_RULES_FOLDS);
    while (run[0] && code <= 0xFFFF) {
        unsigned count = run[0] & 127u;
        bool is_uniform = run[0] > 127;
        uint32_t index = code - (uint32_t)(run[1] | run[2] << 8);
        if ((int32_t)index < 0) {
            break;
        }
        if (index < count) {
            return run[3 + (is_uniform ? 0 : index)];
        }
        run += 3 + (is_uniform ? 1 : count);
    }
    return TTS_SYMBOL_UNKNOWN;
}

/* Reads the character at m->at. */
static unsigned tts_decode(tts_matcher_t *m) {
    const uint8_t *bytes = m->source + m->at;
    uint32_t code = bytes[0];
    if (!code) {
        m->saw_end = true;
        return TTS_SYMBOL_END;
    }
    unsigned before = m->at > m->first ? bytes[-1] : 0;
    m->at++;
    m->work++;
    if (tts_is_space(code) || tts_is_visible(code)) {
        return code > ' ' ? code : tts_is_space(before) ? TTS_SYMBOL_IGNORED : ' ';
    }
    if (code >= 0x80) {
        unsigned more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
        if (code < 0xC2) {
            return TTS_SYMBOL_UNKNOWN;
        }
        for (code &= 0x3Fu >> more; more; more--) {
            if ((*++bytes & 0xC0) != 0x80) {
                m->saw_end |= !*bytes;
                return TTS_SYMBOL_UNKNOWN;
            }
            code = code << 6 | (*bytes & 0x3Fu);
            m->at++;
        }
    }
    if (code != m->code) {
        m->folded = (uint8_t)tts_fold(m, m->code = code);
        m->work += 10;
    }
    if (m->folded != TTS_SYMBOL_FIXED_SPACE) {
        return m->folded;
    }
    unsigned digits = 0;
    while (digits < 4 && tts_is_digit(*++bytes)) {
        digits++;
    }
    return tts_is_space(before) || (tts_is_digit(before) && digits == 3) ? TTS_SYMBOL_IGNORED : ' ';
}

/* Reads a symbol, in the direction that the flags give. At either end it does not move. */
static unsigned tts_take(tts_matcher_t *m) {
    for (;;) {
        int at = m->at;
        unsigned symbol;
        if (m->flags & TTS_FLAG_BACKWARD) {
            if (at <= m->first) {
                return TTS_SYMBOL_END;
            }
            while ((symbol = m->source[--at]) >> 6 == 2 && at > m->first) {
            }
            m->at = at;
            if (!tts_is_visible(symbol)) {
                symbol = tts_decode(m);
                m->at = at;
            }
        } else {
            symbol = m->source[at];
            if (at >= m->last) {
                return symbol <= ' ' ? TTS_SYMBOL_END : TTS_SYMBOL_HIDDEN;
            }
            if (tts_is_visible(symbol)) {
                m->at = at + 1;
                return symbol;
            }
            symbol = tts_decode(m);
        }
        if (symbol != TTS_SYMBOL_IGNORED) {
            return symbol;
        }
    }
}

static void tts_put(tts_matcher_t *m, unsigned byte) {
    if (m->length < m->room) {
        m->text[m->length++] = (char)byte;
    }
}

/* Says a string that starts with its length. */
static void tts_put_string(tts_matcher_t *m, const uint8_t *string, bool is_spaced) {
    unsigned left_out = m->flags & TTS_FLAG_INFLECTED ? TTS_FORM_PLAIN : TTS_FORM_INFLECTED;
    unsigned form = TTS_FORM_BOTH;
    m->work += 4u * string[0];
    if (is_spaced && string[0]) {
        tts_put(m, ' ');
    }
    for (unsigned i = 1; i <= string[0]; i++) {
        const uint8_t *bytes = string + i;
        unsigned count = 1;
        if (*bytes >= 128) {
            bytes = tts_address(m, m->rules + TTS_RULES_FRAGMENTS);
            for (unsigned skipped = string[i]; skipped > 128; skipped--) {
                bytes += 1 + *bytes;
            }
            count = *bytes++;
        }
        for (; count; count--, bytes++) {
            if (*bytes <= TTS_FORM_BOTH) {
                form = *bytes;
            } else if (form != left_out) {
                tts_put(m, *bytes);
            }
        }
    }
}

/* Says the text from `from` to m->at, with the accents that the language lacks left out. */
static void tts_put_source(tts_matcher_t *m, int from) {
    int to = m->at;
    for (m->at = from; m->at < to;) {
        unsigned symbol = tts_take(m);
        m->work++;
        if (symbol < 128) {
            tts_put(m, symbol);
            continue;
        }
        int byte = m->at;
        while ((m->source[--byte] & 0xC0) == 0x80) {
        }
        while (byte < m->at) {
            tts_put(m, m->source[byte++]);
        }
    }
}

static void tts_reverse(char *text, unsigned from, unsigned to) {
    for (; from + 1 < to; from++) {
        char byte = text[from];
        text[from] = text[--to];
        text[to] = byte;
    }
}

static bool tts_is_letter(const tts_matcher_t *m, unsigned symbol) {
    return (symbol | 32) - 'a' < 26 || symbol >= m->rules[TTS_RULES_FIRST_LETTER];
}

static unsigned tts_take_for(tts_matcher_t *m, unsigned mode) {
    unsigned symbol = tts_take(m);
    return (mode & TTS_LIST_ANY_CASE) && symbol - 'A' < 26 ? symbol | 32 : symbol;
}

/* Reads the longest key of a list, and says its value. Keys are sorted, and each leaves out the
 * start that it shares with the one before. */
static bool tts_match_list(tts_matcher_t *m, const uint8_t *entry) {
    unsigned mode = *entry++, matched = 0;
    const uint8_t *value = NULL, *first = entry;
    int at = m->at, end = at;
    unsigned symbol = tts_take_for(m, mode);
    for (unsigned counts; (counts = *entry++) && counts >> 4 >= matched;) {
        const uint8_t *key = entry;
        entry += counts & 15;
        if (counts >> 4 == matched && *key >= symbol) {
            for (; key < entry && *key == symbol; key++, matched++) {
                at = m->at;
                symbol = tts_take_for(m, mode);
            }
            if (key < entry && *key > symbol) {
                break;
            }
            if (key == entry && ((mode & TTS_LIST_PARTIAL) || !tts_is_letter(m, key[-1]) ||
                                 !tts_is_letter(m, symbol))) {
                value = key;
                end = at;
            }
        }
        entry += mode & TTS_LIST_SAYS ? 1 + *entry : 0;
    }
    m->at = end;
    m->work += 2 + (unsigned)(entry - first) / 16;
    if (value && (mode & TTS_LIST_SAYS)) {
        tts_put_string(m, value, true);
    }
    return value;
}

/* Reads up to `most` symbols that lie in `ranges`, and returns their count. Ranges rise, and each
 * is a lone symbol, or its last and then its first. */
static unsigned tts_match_run(tts_matcher_t *m, const uint8_t *ranges, const uint8_t *end,
                              unsigned most) {
    unsigned count = 0;
    for (; count < most; count++) {
        int at = m->at;
        unsigned symbol = tts_take(m);
        const uint8_t *range = ranges;
        while (range < end && symbol > *range) {
            range++;
        }
        /* After a lone symbol comes a greater one, which `symbol` cannot reach. */
        if (range == end || (symbol < range[0] && (range + 1 == end || symbol < range[1]))) {
            m->at = at;
            break;
        }
    }
    m->work += count;
    return count;
}

/* Reads digits and the symbol after them. */
static uint32_t tts_take_number(tts_matcher_t *m) {
    uint32_t number = 0;
    for (unsigned symbol; tts_is_digit(symbol = tts_take(m));) {
        number = number * 10 + symbol - '0';
        m->work++;
    }
    return number;
}

/* Carries out an instruction that leaves the stack alone. Returns whether it matched. */
static bool tts_match_one(tts_matcher_t *m, const uint8_t *code) {
    int at = m->at;
    switch (code[0]) {
    case TTS_DO_COMPARE: {
        uint32_t first = tts_take_number(m), second = tts_take_number(m);
        m->flags &= ~(unsigned)(TTS_FLAG_RISING | TTS_FLAG_FALLING);
        m->flags |= first < second ? TTS_FLAG_RISING : first > second ? TTS_FLAG_FALLING : 0;
        m->at = at;
        return true;
    }
    case TTS_DO_SET:
        m->flags |= 1u << code[1];
        return true;
    case TTS_DO_CLEAR:
        m->flags &= ~(1u << code[1]);
        return true;
    case TTS_DO_IF:
        return m->flags >> code[1] & 1;
    case TTS_DO_MATCH:
        return tts_take(m) == code[1];
    case TTS_DO_LIST:
        return tts_match_list(m, tts_address(m, code + 1));
    case TTS_DO_SAY:
    case TTS_DO_APPEND:
        tts_put_string(m, code + 1, code[0] == TTS_DO_SAY);
        return true;
    case TTS_DO_NEXT:
    case TTS_DO_ONE: {
        bool is_next = tts_match_run(m, code + 2, code + 2 + code[1], 1);
        m->at = code[0] == TTS_DO_NEXT ? at : m->at;
        return is_next;
    }
    case TTS_DO_RUN:
        return tts_match_run(m, code + 4, code + 2 + code[1], code[3]) >= code[2];
    default:
        return tts_take(m) == code[0];
    }
}

static void tts_unsay(tts_matcher_t *m, const tts_saved_t *saved) {
    m->length = saved->length;
    m->flags = saved->flags;
}

/* Starts on the rule whose address is at `entry`. */
static void tts_try_rule(tts_matcher_t *m, uint8_t entry) {
    m->entry = entry;
    m->next = tts_address(m, m->rules + entry);
    m->at = 0;
    m->length = m->flags = m->depth = 0;
}

/* Goes on with the rule for a slice. It has matched if it read something, and what it says fits. */
static int tts_match(tts_matcher_t *m) {
    tts_saved_t *const stack = m->stack, *top = stack + m->depth;
    const uint8_t *next = m->next;
    while (m->work++ < TTS_SLICE_WORK) {
        const uint8_t *code = next++, *address = next;
        unsigned op = *code, distance = 0;
        if (op >= TTS_DO_SHORTCUT) {
            address = m->rules + TTS_RULES_SHORTCUTS + 2 * (op - TTS_DO_SHORTCUT);
            code = tts_address(m, address);
            op = address[1] >> 7 ? TTS_DO_CALL : *code;
        } else if (op >= TTS_DO_SHORT_COMMIT) {
            distance = op - TTS_DO_SHORT_COMMIT;
            op = TTS_DO_COMMIT;
        } else if (op >= TTS_DO_SHORT_TRY) {
            distance = op - TTS_DO_SHORT_TRY;
            op = TTS_DO_TRY;
        } else if (op >= TTS_DO_TRY && op < TTS_DO_SHORT_MATCH) {
            distance = *next;
            next += op < TTS_DO_CALL ? 1 : op < TTS_DO_SAY ? 2 : 1 + distance;
        }
        switch (op) {
        case TTS_DO_TRY:
        case TTS_DO_CALL:
        case TTS_DO_ENTER:
        case TTS_DO_TURN: {
            unsigned resume = (unsigned)(next - m->rules);
            resume += op == TTS_DO_TRY ? TTS_IS_CHOICE + distance : 0;
            *top++ = (tts_saved_t){(uint16_t)resume, (int16_t)m->at, (uint16_t)m->length,
                                   (uint16_t)m->flags};
            next = op == TTS_DO_CALL ? tts_address(m, address) : next;
            m->flags |= op == TTS_DO_TURN ? TTS_FLAG_BACKWARD : 0;
            continue;
        }
        case TTS_DO_ACCEPT:
            top--;
            /* fall through */
        case TTS_DO_RETURN:
            if (top == stack) {
                return m->at > 0 && m->length < m->room ? TTS_RULE_MATCHED : TTS_RULE_FAILED;
            }
            next = m->rules + (--top)->resume;
            continue;
        case TTS_DO_COMMIT:
            top--;
            next += distance;
            continue;
        case TTS_DO_REPEAT:
            next -= (--top)->at != m->at ? distance : 0;
            continue;
        case TTS_DO_LOOKED:
            tts_unsay(m, top - 1);
            /* fall through */
        case TTS_DO_PEEKED:
            m->at = (--top)->at;
            continue;
        case TTS_DO_MUTED:
        case TTS_DO_COPIED:
            tts_unsay(m, --top);
            if (op == TTS_DO_COPIED) {
                tts_put_source(m, top->at);
            }
            continue;
        case TTS_DO_SWAP:
            top -= 2;
            tts_reverse(m->text, top[0].length, top[1].length);
            tts_reverse(m->text, top[1].length, m->length);
            tts_reverse(m->text, top[0].length, m->length);
            continue;
        case TTS_DO_REJECT:
            top--;
            break;
        default:
            if (tts_match_one(m, code)) {
                continue;
            }
        }
        do {
            if (top == stack) {
                return TTS_RULE_FAILED;
            }
        } while ((--top)->resume < TTS_IS_CHOICE);
        next = m->rules + (top->resume - TTS_IS_CHOICE);
        m->at = top->at;
        tts_unsay(m, top);
    }
    m->next = next;
    m->depth = (uint8_t)(top - stack);
    return TTS_RULE_UNFINISHED;
}

void tts_spoken_start(tts_spoken_t *spoken, const char *at) {
    tts_matcher_t *m = &spoken->matcher;
    m->rules = spoken->rules;
    m->text = spoken->text;
    m->room = (unsigned)(spoken->capacity < TTS_SPOKEN_MAX ? spoken->capacity : TTS_SPOKEN_MAX);
    m->code = m->work = 0;
    m->folded = TTS_SYMBOL_UNKNOWN;
    m->saw_end = false;
    for (int spaces = 0;; spaces++, at += m->at) {
        ptrdiff_t behind = at - spoken->start;
        ptrdiff_t ahead = spoken->fence ? spoken->fence - at : TTS_SPOKEN_SIGHT;
        m->source = (const uint8_t *)at;
        m->first = -(int)(behind < TTS_SPOKEN_SIGHT ? behind : TTS_SPOKEN_SIGHT);
        m->last = (int)(ahead < TTS_SPOKEN_SIGHT ? ahead : TTS_SPOKEN_SIGHT);
        m->at = 0;
        unsigned symbol = m->last > 0 && spaces < TTS_MOST_SPACES ? tts_decode(m) : TTS_SYMBOL_END;
        if (symbol != ' ' && symbol != TTS_SYMBOL_IGNORED) {
            break;
        }
    }
    m->first_size = (uint8_t)m->at;
    tts_try_rule(m, TTS_RULES_STEP);
}

const char *tts_spoken_work(tts_spoken_t *spoken) {
    tts_matcher_t *m = &spoken->matcher;
    int result = m->first_size ? tts_match(m) : TTS_RULE_MATCHED;
    m->work = 0;
    if (result == TTS_RULE_FAILED && m->entry == TTS_RULES_STEP) {
        tts_try_rule(m, TTS_RULES_PIECE);
        result = TTS_RULE_UNFINISHED;
    }
    if (result == TTS_RULE_UNFINISHED) {
        return NULL;
    }
    if (result == TTS_RULE_FAILED) {
        m->at = m->first_size;
        m->length = 0;
        m->flags = TTS_SPOKEN_SKIPPED;
    }
    uint32_t ms = 0;
    if (m->flags & TTS_SPOKEN_PAUSE) { /* the rule has said its milliseconds, in digits */
        for (unsigned i = 0; i < m->length; i++) {
            ms = ms * 10 + (uint32_t)(m->text[i] - '0');
        }
        m->length = 0;
    }
    m->text[m->length] = '\0';
    spoken->length = m->length;
    spoken->pause_ms = (uint16_t)(ms < TTS_LONGEST_PAUSE_MS ? ms : TTS_LONGEST_PAUSE_MS);
    spoken->flags = (uint8_t)(m->flags % TTS_SPOKEN_SAW_END + m->saw_end * TTS_SPOKEN_SAW_END);
    return (const char *)m->source + m->at;
}

const char *tts_spoken_step(tts_spoken_t *spoken, const char *at) {
    tts_spoken_start(spoken, at);
    while (!(at = tts_spoken_work(spoken))) {
    }
    return at;
}
