/* Declares what the module uses of MicroPython's API, so that its C can be type-checked without it.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *mp_obj_t;
typedef intptr_t mp_int_t;
typedef uintptr_t mp_uint_t;
typedef float mp_float_t;
typedef size_t qstr;
typedef struct mp_map mp_map_t;
typedef struct {
    const void *a, *b;
} mp_obj_type_t, mp_obj_dict_t, mp_rom_map_elem_t;
typedef struct {
    const mp_obj_type_t *type;
} mp_obj_base_t;
typedef struct {
    mp_obj_base_t base;
    mp_obj_dict_t *globals;
} mp_obj_module_t;
typedef union {
    mp_obj_t u_obj;
} mp_arg_val_t;
typedef struct {
    qstr name;
    int flags;
    mp_arg_val_t absent;
} mp_arg_t;
typedef struct {
    void *buf;
    size_t len;
} mp_buffer_info_t;

enum { MP_ARG_KW_ONLY = 1, MP_ARG_OBJ, MP_BUFFER_WRITE };
enum {
    MP_QSTR_id,
    MP_QSTR_phrase,
    MP_QSTR_seed,
    MP_QSTR_speed,
    MP_QSTR_value,
    MP_QSTR_values,
    MP_QSTR_volume,
    MP_QSTR_write
};
extern const mp_obj_type_t mp_type_ValueError, mp_type_list, mp_type_module, mp_type_tuple;
extern mp_obj_t mp_const_none, mp_const_true, mp_const_false, mp_const_empty_tuple;

#define MICROPY_PY_BUILTINS_FLOAT 1
#define MICROPY_FLOAT_CONST(x) x##f
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MP_ARRAY_SIZE(array) (sizeof(array) / sizeof *(array))
#define MP_ERROR_TEXT(text) text
#define MP_OBJ_NULL NULL
#define MP_OBJ_TO_PTR(object) (object)
#define MP_OBJ_FROM_PTR(pointer) (pointer)
#define MP_ROM_QSTR(name) #name
#define MP_ROM_PTR(pointer) (pointer)
#define MP_ROM_INT(value) ((const void *)(intptr_t)(value))
#define MP_DEFINE_CONST_FUN_OBJ_1(name, f) mp_obj_t (*const name)(mp_obj_t) = f
#define MP_DEFINE_CONST_FUN_OBJ_2(name, f) mp_obj_t (*const name)(mp_obj_t, mp_obj_t) = f
#define MP_DEFINE_CONST_FUN_OBJ_KW(name, n, f)                                                     \
    mp_obj_t (*const name)(size_t, const mp_obj_t *, mp_map_t *) = f
#define MP_DEFINE_CONST_DICT(name, table) const mp_obj_dict_t name = {table, NULL}
#define MP_DEFINE_CONST_OBJ_TYPE(name, q, flags, s1, make, s2, dict)                               \
    const mp_obj_type_t name = {make, dict}
#define MP_REGISTER_MODULE(name, module) extern int registered_##module
#define mp_obj_malloc(type, of) ((type *)mp_allocate(sizeof(type), of))

void *mp_allocate(size_t, const mp_obj_type_t *);
_Noreturn void mp_raise_ValueError(const char *), mp_raise_TypeError(const char *);
_Noreturn void mp_raise_msg_varg(const mp_obj_type_t *, const char *, ...);
bool mp_obj_is_int(mp_obj_t), mp_obj_is_float(mp_obj_t), mp_obj_is_str_or_bytes(mp_obj_t);
bool mp_obj_is_type(mp_obj_t, const mp_obj_type_t *),
    mp_obj_is_instance_type(const mp_obj_type_t *);
const mp_obj_type_t *mp_obj_get_type(mp_obj_t);
mp_int_t mp_obj_get_int(mp_obj_t), mp_obj_get_int_truncated(mp_obj_t);
mp_float_t mp_obj_get_float(mp_obj_t);
const char *mp_obj_str_get_data(mp_obj_t, size_t *);
void mp_obj_get_array(mp_obj_t, size_t *, mp_obj_t **);
void mp_get_buffer_raise(mp_obj_t, mp_buffer_info_t *, mp_uint_t);
mp_obj_t mp_obj_new_int_from_uint(mp_uint_t), mp_obj_new_bytearray_by_ref(size_t, void *);
void mp_arg_check_num(size_t, size_t, size_t, size_t, bool);
void mp_arg_parse_all(size_t, const mp_obj_t *, mp_map_t *, size_t, const mp_arg_t *,
                      mp_arg_val_t *);
void mp_load_method(mp_obj_t, qstr, mp_obj_t *);
mp_obj_t mp_call_method_n_kw(size_t, size_t, const mp_obj_t *);
void mp_handle_pending(bool);
mp_uint_t mp_hal_ticks_ms(void);
