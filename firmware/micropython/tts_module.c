/* The MicroPython module. A Voice holds an engine on MicroPython's heap, so there is no static
 * state to outlive a soft reset. The weights stay in flash. */
#include <string.h>

#include "py/mphal.h"
#include "py/objstr.h"
#include "py/objtype.h"
#include "py/runtime.h"

#include "tts_module_config.h"
#include "tts_text.h"

#define TTS_STEP_MS 5
#define TTS_FRAME_BYTES (TTS_FRAME_SAMPLES * sizeof(int16_t))

#ifdef TTS_CHECK_RP2_ROOM
#ifndef MICROPY_HW_ROMFS_BYTES
#define TTS_ROMFS_BYTES 0
#else
#define TTS_ROMFS_BYTES MICROPY_HW_ROMFS_BYTES
#endif
/* Never called. It passes an address that only C knows to the check in tts_rp2_room.ld. */
__attribute__((used)) static void tts_define_file_system_start(void) {
    __asm__(
        ".global tts_file_system_start\n.set tts_file_system_start, %c0"
        :
        : "i"(XIP_BASE + PICO_FLASH_SIZE_BYTES - MICROPY_HW_FLASH_STORAGE_BYTES - TTS_ROMFS_BYTES));
}
#endif

typedef struct {
    mp_obj_base_t base;
    mp_obj_t text; /* keeps it from the garbage collector while the engine reads it */
    tts_t *engine;
    int16_t frame[TTS_FRAME_SAMPLES];
    uint8_t arena[TTS_ARENA_BYTES];
} tts_voice_object_t;

/* Returns `object` as an integer from `low` to `high`, or raises an error that names it. */
static mp_int_t tts_in_range(mp_obj_t object, qstr name, mp_int_t low, mp_int_t high) {
    const mp_int_t value = mp_obj_get_int(object);
    if (value < low || value > high) {
        mp_raise_msg_varg(&mp_type_ValueError, MP_ERROR_TEXT("%q must be from %d to %d"), name,
                          (int)low, (int)high);
    }
    return value;
}

/* C would drop whatever follows a NUL. */
static inline const char *tts_c_string(mp_obj_t text) {
    size_t length;
    const char *bytes = mp_obj_str_get_data(text, &length);
    if (strlen(bytes) != length) {
        mp_raise_ValueError(MP_ERROR_TEXT("the text holds a NUL character"));
    }
    return bytes;
}

static void tts_start_text(tts_voice_object_t *voice, mp_obj_t text, const tts_options_t *options) {
#if TTS_HAS_TEXT
    tts_say(voice->engine, tts_c_string(text), options);
    voice->text = text;
#else
    (void)voice, (void)text, (void)options;
    mp_raise_ValueError(MP_ERROR_TEXT("this voice cannot read text: build it with --text all"));
#endif
}

static void tts_start_ids(tts_voice_object_t *voice, mp_obj_t list, const tts_options_t *options) {
    size_t count;
    mp_obj_t *items;
    uint8_t ids[TTS_MAX_TOKENS];
    mp_obj_get_array(list, &count, &items);
    if (count < TTS_MIN_TOKENS || count > TTS_MAX_TOKENS) {
        mp_raise_msg_varg(&mp_type_ValueError, MP_ERROR_TEXT("give from %d to %d ids"),
                          TTS_MIN_TOKENS, TTS_MAX_TOKENS);
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = (uint8_t)tts_in_range(items[i], MP_QSTR_id, 0, TTS_VOCABULARY - 1);
    }
    tts_begin_in_steps(voice->engine, ids, count, options);
}

#ifdef TTS_MODULE_PHRASES
static int32_t tts_int32(mp_obj_t object) {
    return (int32_t)tts_in_range(object, MP_QSTR_value, -INT32_MAX, INT32_MAX);
}

#if MICROPY_PY_BUILTINS_FLOAT
/* Rounds to two decimal places, and drops zeros at the end. */
static tts_value_t tts_value_of_float(mp_float_t number) {
    const mp_float_t limit = 20000000, half = MICROPY_FLOAT_CONST(0.5);
    if (!(number > -limit && number < limit)) {
        mp_raise_ValueError(MP_ERROR_TEXT("a float must be within 20 million of 0"));
    }
    /* The whole part is taken apart, because a float holds only seven digits. */
    const int32_t whole = (int32_t)number;
    const mp_float_t hundredths = (number - (mp_float_t)whole) * 100;
    int32_t scaled = whole * 100 + (int32_t)(number < 0 ? hundredths - half : hundredths + half);
    int32_t places = 2;
    for (; places > 0 && scaled % 10 == 0; places--) {
        scaled /= 10;
    }
    return tts_decimal(scaled, places);
}
#endif

static tts_value_t tts_value_of(mp_obj_t object) {
    if (mp_obj_is_str_or_bytes(object)) {
        return tts_string(tts_c_string(object));
    }
#if MICROPY_PY_BUILTINS_FLOAT
    if (mp_obj_is_float(object)) {
        return tts_value_of_float(mp_obj_get_float(object));
    }
#endif
    if (!mp_obj_is_type(object, &mp_type_tuple)) {
        return tts_number(tts_int32(object));
    }
    size_t count;
    mp_obj_t *parts;
    mp_obj_get_array(object, &count, &parts);
    if (count == 2) {
        return tts_time(tts_int32(parts[0]), tts_int32(parts[1]));
    }
    if (count == 3) {
        return tts_date(tts_int32(parts[0]), tts_int32(parts[1]), tts_int32(parts[2]));
    }
    mp_raise_ValueError(MP_ERROR_TEXT("a tuple must be (hour, minute) or (year, month, day)"));
}

static void tts_start_phrase(tts_voice_object_t *voice, mp_obj_t number, mp_obj_t list,
                             const tts_options_t *options) {
    const tts_phrase_t phrase =
        (tts_phrase_t)tts_in_range(number, MP_QSTR_phrase, 0, TTS_PHRASES - 1);
    size_t count;
    mp_obj_t *items;
    tts_value_t values[TTS_MODULE_MOST_SLOTS];
    mp_obj_get_array(list, &count, &items);
    for (size_t i = 0; i < count && i < TTS_MODULE_MOST_SLOTS; i++) {
        values[i] = tts_value_of(items[i]);
    }
    if (count > TTS_MODULE_MOST_SLOTS ||
        tts_begin_phrase_in_steps(voice->engine, phrase, values, count, options) < 0) {
        mp_raise_ValueError(MP_ERROR_TEXT("the values do not suit the phrase's slots"));
    }
}
#endif

/* Starts `what` with the keyword arguments of say and start. An error changes nothing. */
static void tts_start_speech(tts_voice_object_t *voice, mp_obj_t what, mp_map_t *keywords) {
    static const mp_arg_t allowed[] = {
        {MP_QSTR_speed, MP_ARG_KW_ONLY | MP_ARG_OBJ, {.u_obj = MP_OBJ_NULL}},
        {MP_QSTR_volume, MP_ARG_KW_ONLY | MP_ARG_OBJ, {.u_obj = MP_OBJ_NULL}},
        {MP_QSTR_seed, MP_ARG_KW_ONLY | MP_ARG_OBJ, {.u_obj = MP_OBJ_NULL}},
        {MP_QSTR_values, MP_ARG_KW_ONLY | MP_ARG_OBJ, {.u_obj = MP_OBJ_NULL}},
    };
    mp_arg_val_t given[MP_ARRAY_SIZE(allowed)];
    mp_arg_parse_all(0, NULL, keywords, MP_ARRAY_SIZE(allowed), allowed, given);
    const mp_obj_t speed = given[0].u_obj, volume = given[1].u_obj, seed = given[2].u_obj;
    const mp_obj_t values = given[3].u_obj;

    tts_options_t options = TTS_DEFAULT_OPTIONS;
    if (speed != MP_OBJ_NULL) {
        options.speed = (uint16_t)tts_in_range(speed, MP_QSTR_speed, TTS_MIN_SPEED, TTS_MAX_SPEED);
    }
    if (volume != MP_OBJ_NULL) {
        options.volume = (uint16_t)tts_in_range(volume, MP_QSTR_volume, 0, TTS_MAX_VOLUME);
    }
    if (seed != MP_OBJ_NULL) {
        options.seed = (uint32_t)mp_obj_get_int_truncated(seed);
    }

#ifdef TTS_MODULE_PHRASES
    if (mp_obj_is_int(what)) {
        tts_start_phrase(voice, what, values != MP_OBJ_NULL ? values : mp_const_empty_tuple,
                         &options);
        return;
    }
#endif
    if (values != MP_OBJ_NULL) {
        mp_raise_TypeError(MP_ERROR_TEXT("only a phrase takes values"));
    } else if (mp_obj_is_str_or_bytes(what)) {
        tts_start_text(voice, what, &options);
    } else if (mp_obj_is_type(what, &mp_type_list) || mp_obj_is_type(what, &mp_type_tuple)) {
        tts_start_ids(voice, what, &options);
    } else {
        mp_raise_TypeError(MP_ERROR_TEXT("give text, a phrase or a list of ids"));
    }
}

/* Computes up to a frame into `voice->frame`, and lets Ctrl-C and scheduled callbacks in meanwhile.
 * Returns its bytes, or 0 at the end. */
static size_t tts_next_frame(tts_voice_object_t *voice, size_t most_samples) {
    do {
        mp_handle_pending(true);
    } while (tts_step(voice->engine));
    const int count = tts_read(voice->engine, voice->frame, MIN(most_samples, TTS_FRAME_SAMPLES));
    return count > 0 ? (size_t)count * sizeof(int16_t) : 0;
}

/* Calls `output.write` until it has taken all the bytes. */
static void tts_write_all(mp_obj_t output, uint8_t *bytes, size_t count) {
    /* From a built-in stream None means "nothing yet". From a Python class it means no count. */
    const mp_obj_type_t *type = mp_obj_get_type(output);
    const bool built_in = !mp_obj_is_instance_type(type);
    while (count > 0) {
        mp_obj_t call[3];
        mp_load_method(output, MP_QSTR_write, call);
        call[2] = mp_obj_new_bytearray_by_ref(count, bytes);
        const mp_obj_t result = mp_call_method_n_kw(1, 0, call);
        size_t taken = built_in ? 0 : count;
        if (result != mp_const_none) {
            taken = (size_t)tts_in_range(result, MP_QSTR_write, 0, (mp_int_t)count);
        }
        bytes += taken;
        count -= taken;
        mp_handle_pending(true);
    }
}

static mp_obj_t tts_voice_new(const mp_obj_type_t *type, size_t count, size_t keyword_count,
                              const mp_obj_t *arguments) {
    (void)arguments;
    mp_arg_check_num(count, keyword_count, 0, 0, false);
    tts_voice_object_t *voice = mp_obj_malloc(tts_voice_object_t, type);
    voice->text = mp_const_none;
    voice->engine = tts_init(voice->arena, sizeof voice->arena);
    return MP_OBJ_FROM_PTR(voice);
}

/* Voice.start(what, *, speed, volume, seed, values) */
static mp_obj_t tts_voice_start(size_t count, const mp_obj_t *arguments, mp_map_t *keywords) {
    mp_arg_check_num(count, 0, 2, 2, false);
    tts_start_speech(MP_OBJ_TO_PTR(arguments[0]), arguments[1], keywords);
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_KW(tts_voice_start_object, 2, tts_voice_start);

/* Voice.say(what, output, *, speed, volume, seed, values) */
static mp_obj_t tts_voice_say(size_t count, const mp_obj_t *arguments, mp_map_t *keywords) {
    mp_arg_check_num(count, 0, 3, 3, false);
    tts_voice_object_t *voice = MP_OBJ_TO_PTR(arguments[0]);
    tts_start_speech(voice, arguments[1], keywords);
    for (size_t bytes; (bytes = tts_next_frame(voice, TTS_FRAME_SAMPLES)) > 0;) {
        tts_write_all(arguments[2], (uint8_t *)voice->frame, bytes);
    }
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_KW(tts_voice_say_object, 3, tts_voice_say);

/* Voice.readinto(buffer) */
static mp_obj_t tts_voice_readinto(mp_obj_t self, mp_obj_t buffer) {
    tts_voice_object_t *voice = MP_OBJ_TO_PTR(self);
    mp_buffer_info_t room;
    mp_get_buffer_raise(buffer, &room, MP_BUFFER_WRITE);
    if (room.len < sizeof(int16_t)) { /* returning 0 would say that the speech has ended */
        mp_raise_ValueError(MP_ERROR_TEXT("the buffer has no room for a sample"));
    }
    size_t filled = 0;
    for (size_t bytes = 1; bytes > 0 && filled + sizeof(int16_t) <= room.len; filled += bytes) {
        bytes = tts_next_frame(voice, (room.len - filled) / sizeof(int16_t));
        mp_get_buffer_raise(buffer, &room, MP_BUFFER_WRITE); /* a callback may have resized it */
        if (filled + bytes > room.len) {
            mp_raise_ValueError(MP_ERROR_TEXT("the buffer has shrunk"));
        }
        memcpy((uint8_t *)room.buf + filled, voice->frame, bytes);
    }
    return mp_obj_new_int_from_uint(filled);
}
static MP_DEFINE_CONST_FUN_OBJ_2(tts_voice_readinto_object, tts_voice_readinto);

/* Voice.step(). It takes many of the engine's steps, since each turn of asyncio has a cost. */
static mp_obj_t tts_voice_step(mp_obj_t self) {
    tts_voice_object_t *voice = MP_OBJ_TO_PTR(self);
    const mp_uint_t start = mp_hal_ticks_ms();
    while (tts_step(voice->engine)) {
        if (mp_hal_ticks_ms() - start >= TTS_STEP_MS) {
            return mp_const_true;
        }
    }
    return mp_const_false;
}
static MP_DEFINE_CONST_FUN_OBJ_1(tts_voice_step_object, tts_voice_step);

/* Voice.stop() */
static mp_obj_t tts_voice_stop(mp_obj_t self) {
    tts_voice_object_t *voice = MP_OBJ_TO_PTR(self);
    tts_stop(voice->engine);
    voice->text = mp_const_none;
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_1(tts_voice_stop_object, tts_voice_stop);

#if TTS_HAS_TEXT
/* Voice.skipped() */
static mp_obj_t tts_voice_skipped(mp_obj_t self) {
    tts_voice_object_t *voice = MP_OBJ_TO_PTR(self);
    return mp_obj_new_int_from_uint(tts_skipped(voice->engine));
}
static MP_DEFINE_CONST_FUN_OBJ_1(tts_voice_skipped_object, tts_voice_skipped);
#endif

static const mp_rom_map_elem_t tts_voice_methods[] = {
    {MP_ROM_QSTR(MP_QSTR_say), MP_ROM_PTR(&tts_voice_say_object)},
    {MP_ROM_QSTR(MP_QSTR_start), MP_ROM_PTR(&tts_voice_start_object)},
    {MP_ROM_QSTR(MP_QSTR_readinto), MP_ROM_PTR(&tts_voice_readinto_object)},
    {MP_ROM_QSTR(MP_QSTR_step), MP_ROM_PTR(&tts_voice_step_object)},
    {MP_ROM_QSTR(MP_QSTR_stop), MP_ROM_PTR(&tts_voice_stop_object)},
#if TTS_HAS_TEXT
    {MP_ROM_QSTR(MP_QSTR_skipped), MP_ROM_PTR(&tts_voice_skipped_object)},
#endif
};
static MP_DEFINE_CONST_DICT(tts_voice_dict, tts_voice_methods);
static MP_DEFINE_CONST_OBJ_TYPE(tts_voice_type, MP_QSTR_Voice, MP_TYPE_FLAG_NONE, make_new,
                                tts_voice_new, locals_dict, &tts_voice_dict);

/* say(what, output, *, speed, volume, seed, values), with a Voice of its own */
static mp_obj_t tts_module_say(size_t count, const mp_obj_t *arguments, mp_map_t *keywords) {
    mp_arg_check_num(count, 0, 2, 2, false);
    const mp_obj_t call[] = {tts_voice_new(&tts_voice_type, 0, 0, NULL), arguments[0],
                             arguments[1]};
    return tts_voice_say(MP_ARRAY_SIZE(call), call, keywords);
}
static MP_DEFINE_CONST_FUN_OBJ_KW(tts_module_say_object, 2, tts_module_say);

static const mp_rom_map_elem_t tts_module_names[] = {
    {MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(TTS_MODULE_NAME)},
    {MP_ROM_QSTR(MP_QSTR_say), MP_ROM_PTR(&tts_module_say_object)},
    {MP_ROM_QSTR(MP_QSTR_Voice), MP_ROM_PTR(&tts_voice_type)},
    {MP_ROM_QSTR(MP_QSTR_SAMPLE_RATE), MP_ROM_INT(TTS_SAMPLE_RATE)},
    {MP_ROM_QSTR(MP_QSTR_FRAME_BYTES), MP_ROM_INT(TTS_FRAME_BYTES)},
#ifdef TTS_MODULE_PHRASES
    TTS_MODULE_PHRASES
#endif
};
static MP_DEFINE_CONST_DICT(tts_module_dict, tts_module_names);

const mp_obj_module_t tts_module = {{&mp_type_module}, (mp_obj_dict_t *)&tts_module_dict};
MP_REGISTER_MODULE(TTS_MODULE_NAME, tts_module);
