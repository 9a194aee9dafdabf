// The task's start and end, its errors and its events.

#define _GNU_SOURCE // For vasprintf.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

#include "dts_internal.h"

static int32_t error_code;
static char *error_message;
static stepwell_dts_types_option_value_t execution_value;

// Declares `char *name`, to be freed, from the enclosing function's `format, ...`.
#define FORMATTED(name)                                                                                                \
    char *name; /* NOLINT(bugprone-macro-parentheses) */                                                               \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    if (vasprintf(&(name), format, arguments) < 0) {                                                                   \
        abort();                                                                                                       \
    }                                                                                                                  \
    va_end(arguments)

static void keep_error(int32_t code, char *message) {
    free(error_message);
    error_code = code;
    error_message = message;
}

dts_error dts_last_error(void) { return (dts_error){error_code, error_message ? error_message : ""}; }

dts_result dts_throw(int32_t code, const char *format, ...) {
    FORMATTED(message);
    keep_error(code, message);
    return DTS_EXCEPTION;
}

bool dts_outcome(bool succeeded, const dts_wit_error *error) {
    if (!succeeded) {
        keep_error(error->code, dts_take_text(error->message.ptr, error->message.len));
    }
    return succeeded;
}

void dts_set_execution_value(dts_value value) {
    if (execution_value.is_some) {
        stepwell_dts_types_value_free(&execution_value.val);
    }
    if (value.length > 0) {
        value.text = memcpy(dts_allocate(value.length, 1), value.text, value.length);
    }
    execution_value = (stepwell_dts_types_option_value_t){.is_some = true, .val = dts_lend(value)};
}

bool exports_task_run(task_outcome_t *outcome, task_error_t *error) {
    // Keeps printed lines in order with the task's other events.
    setvbuf(stdout, NULL, _IOLBF, 0);
    dts_result result = dts_task();
    fflush(NULL);
    if (result == DTS_EXCEPTION) {
        error->code = error_code;
        task_string_dup(&error->message, dts_last_error().message);
        return false;
    }
    outcome->task_result =
        result == DTS_SUCCESS ? STEPWELL_DTS_TYPES_TASK_RESULT_SUCCESS : STEPWELL_DTS_TYPES_TASK_RESULT_FAILURE;
    outcome->execution_value = execution_value;
    return true;
}

const char *dts_arg(size_t position) {
    static uint8_t **words;
    static __wasi_size_t count;
    if (!words) {
        __wasi_size_t bytes;
        if (__wasi_args_sizes_get(&count, &bytes) != 0) {
            abort();
        }
        words = dts_allocate(count, sizeof *words);
        if (__wasi_args_get(words, dts_allocate(bytes, 1)) != 0) {
            abort();
        }
    }
    // The first word is the step's name.
    return position < count - 1 ? (const char *)words[position + 1] : NULL;
}

typedef void remark_function(int32_t code, task_string_t *sub_component, task_string_t *description);

static void remark(remark_function *fire, int32_t code, const char *sub_component, char *text) {
    task_string_t part = dts_lend_text(sub_component);
    task_string_t description = dts_lend_text(text);
    fire(code, &part, &description);
    free(text);
}

void dts_information(int32_t code, const char *sub_component, const char *format, ...) {
    FORMATTED(text);
    remark(stepwell_dts_events_fire_information, code, sub_component, text);
}

void dts_warning(int32_t code, const char *sub_component, const char *format, ...) {
    FORMATTED(text);
    remark(stepwell_dts_events_fire_warning, code, sub_component, text);
}

void dts_fire_error(int32_t code, const char *sub_component, const char *format, ...) {
    FORMATTED(text);
    remark(stepwell_dts_events_fire_error, code, sub_component, text);
}

void dts_log(const char *format, ...) {
    FORMATTED(text);
    task_string_t line = dts_lend_text(text);
    stepwell_dts_events_log(&line);
    free(text);
}

void dts_progress(const char *description, int32_t percent, int64_t count, const char *sub_component) {
    task_string_t text = dts_lend_text(description);
    task_string_t part = dts_lend_text(sub_component);
    stepwell_dts_events_fire_progress(&text, percent, count == DTS_NO_COUNT ? NULL : &count, &part);
}

void dts_custom_event(const char *name, const char *text, const dts_value *arguments, size_t count,
                      const char *sub_component) {
    task_string_t texts[] = {dts_lend_text(name), dts_lend_text(text), dts_lend_text(sub_component)};
    stepwell_dts_events_list_value_t lent = {dts_lend_all(arguments, count), count};
    stepwell_dts_events_fire_custom_event(&texts[0], &texts[1], &lent, &texts[2]);
    free(lent.ptr);
}

bool dts_should_stop(void) { return stepwell_dts_events_fire_query_cancel(); }
