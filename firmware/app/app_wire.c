#include "app_wire.h"

#define TTS_WIRE_CRC_BYTES 4
#define TTS_WIRE_LONGEST_BLOCK 0xFF

uint32_t tts_wire_crc(uint32_t crc, uint8_t byte) {
    static const uint32_t by_nibble[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    crc = ~crc ^ byte;
    crc = (crc >> 4) ^ by_nibble[crc & 15];
    return ~((crc >> 4) ^ by_nibble[crc & 15]);
}

uint32_t tts_wire_number(const uint8_t *bytes, size_t size) {
    uint32_t number = 0;
    while (size > 0) {
        number = number << 8 | bytes[--size];
    }
    return number;
}

/* Undoes COBS in place. Returns the decoded size, or 0 if a block runs past the end. */
static size_t tts_wire_decode(uint8_t *bytes, size_t size) {
    size_t from = 0, to = 0;
    while (from < size) {
        const size_t code = bytes[from++];
        if (code - 1 > size - from) {
            return 0;
        }
        for (size_t i = 1; i < code; i++) {
            bytes[to++] = bytes[from++];
        }
        if (code != TTS_WIRE_LONGEST_BLOCK && from < size) {
            bytes[to++] = 0;
        }
    }
    return to;
}

/* Returns the size of the frame's contents, or 0 if it is damaged. */
static size_t tts_wire_unpack(uint8_t *bytes, size_t size) {
    size = tts_wire_decode(bytes, size);
    if (size <= TTS_WIRE_CRC_BYTES) {
        return 0;
    }
    size -= TTS_WIRE_CRC_BYTES;
    uint32_t crc = 0;
    for (size_t i = 0; i < size; i++) {
        crc = tts_wire_crc(crc, bytes[i]);
    }
    return crc == tts_wire_number(bytes + size, TTS_WIRE_CRC_BYTES) ? size : 0;
}

/* A request's second byte is its kind, 0x80 to 0x8F, which sets it apart from text. */
static bool tts_wire_in_frame(const tts_wire_t *wire) {
    return wire->received >= 2 && (wire->input[1] & 0xF0) == 0x80;
}

tts_wire_event_t tts_wire_take(tts_wire_t *wire, uint8_t byte, size_t *size) {
    const size_t received = wire->received;
    const bool fits = received <= TTS_WIRE_INPUT_BYTES;
    if (byte == 0) {
        *size = fits && tts_wire_in_frame(wire) ? tts_wire_unpack(wire->input, received) : 0;
        wire->received = 0;
        wire->damaged = wire->overflowing;
        return *size > 0 ? TTS_WIRE_FRAME : TTS_WIRE_NOTHING;
    }
    /* A line end that comes first is kept, because it may be the length of a COBS block. */
    if ((byte == '\n' || byte == '\r') && received > 0 && !tts_wire_in_frame(wire)) {
        const bool damaged = wire->damaged;
        *size = received;
        wire->received = 0;
        wire->damaged = wire->overflowing;
        return damaged ? TTS_WIRE_DAMAGED_LINE : fits ? TTS_WIRE_LINE : TTS_WIRE_LONG_LINE;
    }
    if (received < TTS_WIRE_INPUT_BYTES) {
        wire->input[received] = byte;
    }
    if (fits) {
        wire->received++;
    }
    return TTS_WIRE_NOTHING;
}

bool tts_wire_count_byte(tts_wire_t *wire, size_t safe_bytes) {
    if (safe_bytes == 0 || wire->overflowing || ++wire->backlog <= safe_bytes) {
        return false;
    }
    wire->overflowing = wire->damaged = true;
    return true;
}

void tts_wire_caught_up(tts_wire_t *wire) {
    wire->backlog = 0;
    wire->overflowing = false;
}

void tts_wire_time_out(tts_wire_t *wire) {
    if (tts_wire_in_frame(wire) || wire->damaged) {
        wire->received = 0;
        wire->damaged = false;
    }
}

static void tts_wire_close_block(tts_wire_t *wire) {
    wire->output[wire->code_at] = (uint8_t)(wire->written - wire->code_at);
    wire->code_at = wire->written++;
}

void tts_wire_open_frame(tts_wire_t *wire) {
    wire->output[0] = 0; /* cuts off boot text, or an answer that was half sent */
    wire->code_at = 1;
    wire->written = 2;
    wire->sent = 0;
    wire->crc = 0;
}

void tts_wire_put(tts_wire_t *wire, uint32_t number, size_t size) {
    for (; size > 0; size--, number >>= 8) {
        const uint8_t byte = (uint8_t)number;
        wire->crc = tts_wire_crc(wire->crc, byte);
        if (byte != 0) {
            wire->output[wire->written++] = byte;
        }
        if (byte == 0 || wire->written - wire->code_at == TTS_WIRE_LONGEST_BLOCK) {
            tts_wire_close_block(wire);
        }
    }
}

void tts_wire_close_frame(tts_wire_t *wire) {
    tts_wire_put(wire, wire->crc, TTS_WIRE_CRC_BYTES);
    tts_wire_close_block(wire);
    wire->output[wire->code_at] = 0;
}

bool tts_wire_print(tts_wire_t *wire, const char *text, size_t size) {
    if (wire->sent == wire->written) {
        wire->sent = wire->written = 0;
    }
    if (size > TTS_WIRE_OUTPUT_BYTES - wire->written) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        wire->output[wire->written++] = (uint8_t)text[i];
    }
    return true;
}

bool tts_wire_flush(tts_wire_t *wire, unsigned channel) {
    const size_t left = wire->written - wire->sent;
    const size_t taken = left > 0 ? tts_board_send(channel, wire->output + wire->sent, left) : 0;
    wire->sent += taken;
    return taken > 0;
}
