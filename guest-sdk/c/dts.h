// Write Stepwell tasks in C. Define dts_task, and link every .c and .o file that `stepwell wit --c DIR` writes.
//
// Texts are UTF-8 and end in a zero byte. A call that returns false has failed, and dts_last_error says why.
// The C library does the rest: fopen reaches the step's folders at /name, getenv has its `env`, a line on stdout is
// an information event and a line on stderr a warning.

#ifndef DTS_H
#define DTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DTS_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))
#define DTS_CHECKED __attribute__((warn_unused_result))

// The task

typedef enum {
    DTS_SUCCESS,
    DTS_FAILURE,   // The task's own verdict.
    DTS_EXCEPTION, // The step fails with the last error, whatever its max_errors.
} dts_result;

// The entry point, which you define.
dts_result dts_task(void);

// The step's `args`, from 0. NULL past the last.
const char *dts_arg(size_t position);

typedef struct {
    int32_t code;
    const char *message;
} dts_error;

// Valid until the next failure.
dts_error dts_last_error(void);

// Sets the last error, and gives DTS_EXCEPTION for the task to return.
dts_result dts_throw(int32_t code, const char *format, ...) DTS_FORMAT(2);

// If the call fails, returns DTS_EXCEPTION with its error, file and line.
#define DTS_TRY(call)                                                                                                  \
    do {                                                                                                               \
        if (!(call)) {                                                                                                 \
            return dts_throw(dts_last_error().code, "%s (%s:%d)", dts_last_error().message, __FILE__, __LINE__);       \
        }                                                                                                              \
    } while (0)

// Values

typedef enum {
    DTS_NULL,
    DTS_BOOL,
    DTS_INT32,
    DTS_INT64,
    DTS_DOUBLE,
    DTS_DECIMAL,
    DTS_STRING,
    DTS_DATETIME,
    DTS_BYTES,
    DTS_JSON,
} dts_type;

// The fields that its type does not use are zero.
typedef struct {
    dts_type type;
    int64_t integer;  // DTS_BOOL, DTS_INT32, DTS_INT64
    double real;      // DTS_DOUBLE
    const char *text; // DTS_DECIMAL, DTS_STRING, DTS_DATETIME, DTS_BYTES, DTS_JSON
    size_t length;    // Of text, in bytes, without the zero that follows.
} dts_value;

// These borrow their argument, and need no dts_free.
dts_value dts_null(void);
dts_value dts_bool(bool flag);
dts_value dts_int32(int32_t number);
dts_value dts_int64(int64_t number);
dts_value dts_double(double number);
dts_value dts_decimal(const char *digits); // "-12.50"
dts_value dts_string(const char *text);
dts_value dts_datetime(const char *text); // "2027-01-31T18:00:00"
dts_value dts_bytes(const void *bytes, size_t length);
dts_value dts_json(const char *document);

// The last two arguments of a call that takes a list: DTS_VALUES(dts_int32(7), dts_string("north")).
#define DTS_VALUES(...) (dts_value[]){__VA_ARGS__}, sizeof((dts_value[]){__VA_ARGS__}) / sizeof(dts_value)

// Variables

// Reads a variable that the step lists in `read` or `write`. Pass the value to dts_free when you are done.
bool dts_get(const char *name, dts_value *value) DTS_CHECKED;
void dts_free(dts_value *value);

// Writes a variable that the step lists in `write`.
bool dts_set(const char *name, dts_value value) DTS_CHECKED;

// Keeps a copy for the variable that the step names in `value_into`.
void dts_set_execution_value(dts_value value);

// Events. Each call returns after the package's handlers have run.

void dts_information(int32_t code, const char *sub_component, const char *format, ...) DTS_FORMAT(3);
void dts_warning(int32_t code, const char *sub_component, const char *format, ...) DTS_FORMAT(3);
// Counts an error at the step and its containers. The task goes on.
void dts_fire_error(int32_t code, const char *sub_component, const char *format, ...) DTS_FORMAT(3);
void dts_log(const char *format, ...) DTS_FORMAT(1);

#define DTS_NO_COUNT (-1)
void dts_progress(const char *description, int32_t percent, int64_t count, const char *sub_component);

// Runs the handlers under `custom:NAME`.
void dts_custom_event(const char *name, const char *text, const dts_value *arguments, size_t count,
                      const char *sub_component);

// SSIS's FireQueryCancel. A task that has called it gets its step's `grace` to return after a stop.
bool dts_should_stop(void);

// Connections that the step lists in `uses`

typedef enum { DTS_FOLDER, DTS_DATABASE, DTS_HTTP, DTS_SMTP } dts_connection_kind;

// `address` receives a folder's path or an HTTP connection's URL, and otherwise null. Pass it to dts_free.
bool dts_connection(const char *name, dts_connection_kind *kind, dts_value *address) DTS_CHECKED;

// `?` marks a parameter. `changed` may be NULL.
bool dts_execute(const char *connection, const char *sql, const dts_value *parameters, size_t count,
                 int64_t *changed) DTS_CHECKED;
bool dts_begin(const char *connection) DTS_CHECKED;
bool dts_commit(const char *connection) DTS_CHECKED;
bool dts_rollback(const char *connection) DTS_CHECKED;

typedef struct dts_rows dts_rows;

bool dts_query(const char *connection, const char *sql, const dts_value *parameters, size_t count,
               dts_rows **rows) DTS_CHECKED;
size_t dts_column_count(const dts_rows *rows);
const char *dts_column_name(const dts_rows *rows, size_t position);
// Points `row` at the next row's values, which last until the next call, or sets it to NULL after the last row.
bool dts_next(dts_rows *rows, const dts_value **row) DTS_CHECKED;
void dts_close(dts_rows *rows);

typedef struct {
    const char *name;
    const void *content;
    size_t length;
} dts_attachment;

// `to` and `cc` are lists that end in NULL. All but `from` and `to` may be left out.
typedef struct {
    const char *from;
    const char *const *to;
    const char *const *cc;
    const char *subject;
    const char *body;
    const dts_attachment *attachments;
    size_t attachment_count;
} dts_mail;

bool dts_send(const char *connection, const dts_mail *mail) DTS_CHECKED;

#ifdef __cplusplus
}
#endif

#endif
