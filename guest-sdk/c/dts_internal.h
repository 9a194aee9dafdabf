// Between the types of dts.h and those that wit-bindgen generates.

#ifndef DTS_INTERNAL_H
#define DTS_INTERNAL_H

#include "dts.h"
#include "task.h"

typedef stepwell_dts_types_value_t dts_wit_value;
typedef stepwell_dts_types_error_t dts_wit_error;

// Zeroed. It ends the task if no memory is left.
void *dts_allocate(size_t count, size_t size);

// What is lent to the host is borrowed; NULL stands for an empty text.
task_string_t dts_lend_text(const char *text);
dts_wit_value dts_lend(dts_value value);
// Free the list itself after the call.
dts_wit_value *dts_lend_all(const dts_value *values, size_t count);

// What comes from the host is taken over.
char *dts_take_text(uint8_t *bytes, size_t length);
dts_value dts_take(dts_wit_value value);
// Gives `succeeded`. If it is false, `error` becomes the last error.
bool dts_outcome(bool succeeded, const dts_wit_error *error);

#endif
