// Values and variables.

#include <stdlib.h>
#include <string.h>

#include "dts_internal.h"

void *dts_allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static dts_value of_text(dts_type type, const char *text) {
    return text ? (dts_value){.type = type, .text = text, .length = strlen(text)} : dts_null();
}

dts_value dts_null(void) { return (dts_value){.type = DTS_NULL}; }
dts_value dts_bool(bool flag) { return (dts_value){.type = DTS_BOOL, .integer = flag}; }
dts_value dts_int32(int32_t number) { return (dts_value){.type = DTS_INT32, .integer = number}; }
dts_value dts_int64(int64_t number) { return (dts_value){.type = DTS_INT64, .integer = number}; }
dts_value dts_double(double number) { return (dts_value){.type = DTS_DOUBLE, .real = number}; }
dts_value dts_decimal(const char *digits) { return of_text(DTS_DECIMAL, digits); }
dts_value dts_string(const char *text) { return of_text(DTS_STRING, text); }
dts_value dts_datetime(const char *text) { return of_text(DTS_DATETIME, text); }
dts_value dts_json(const char *document) { return of_text(DTS_JSON, document); }

dts_value dts_bytes(const void *bytes, size_t length) {
    return (dts_value){.type = DTS_BYTES, .text = bytes, .length = length};
}

task_string_t dts_lend_text(const char *text) { return (task_string_t){(uint8_t *)text, text ? strlen(text) : 0}; }

// dts_type lists the cases in the WIT's order, and all cases with text or bytes have one layout.
dts_wit_value dts_lend(dts_value value) {
    dts_wit_value lent = {.tag = (uint8_t)value.type};
    switch (value.type) {
    case DTS_BOOL:
        lent.val.boolean = value.integer != 0;
        break;
    case DTS_INT32:
        lent.val.int32 = (int32_t)value.integer;
        break;
    case DTS_INT64:
        lent.val.int64 = value.integer;
        break;
    case DTS_DOUBLE:
        lent.val.double_ = value.real;
        break;
    default:
        lent.val.text = (task_string_t){(uint8_t *)value.text, value.length};
    }
    return lent;
}

dts_wit_value *dts_lend_all(const dts_value *values, size_t count) {
    dts_wit_value *lent = dts_allocate(count, sizeof *lent);
    for (size_t i = 0; i < count; i++) {
        lent[i] = dts_lend(values[i]);
    }
    return lent;
}

char *dts_take_text(uint8_t *bytes, size_t length) {
    // An empty text was never allocated.
    char *text = realloc(length > 0 ? bytes : NULL, length + 1);
    if (!text) {
        abort();
    }
    text[length] = '\0';
    return text;
}

dts_value dts_take(dts_wit_value value) {
    dts_type type = (dts_type)value.tag;
    switch (type) {
    case DTS_NULL:
        return dts_null();
    case DTS_BOOL:
        return dts_bool(value.val.boolean);
    case DTS_INT32:
        return dts_int32(value.val.int32);
    case DTS_INT64:
        return dts_int64(value.val.int64);
    case DTS_DOUBLE:
        return dts_double(value.val.double_);
    default: {
        size_t length = value.val.text.len;
        return (dts_value){.type = type, .text = dts_take_text(value.val.text.ptr, length), .length = length};
    }
    }
}

void dts_free(dts_value *value) {
    free((void *)value->text);
    *value = dts_null();
}

bool dts_get(const char *name, dts_value *value) {
    task_string_t lent_name = dts_lend_text(name);
    dts_wit_value got;
    dts_wit_error error;
    bool found = stepwell_dts_variables_get(&lent_name, &got, &error);
    *value = found ? dts_take(got) : dts_null();
    return dts_outcome(found, &error);
}

bool dts_set(const char *name, dts_value value) {
    task_string_t lent_name = dts_lend_text(name);
    dts_wit_value lent = dts_lend(value);
    dts_wit_error error;
    return dts_outcome(stepwell_dts_variables_set(&lent_name, &lent, &error), &error);
}
