// Connections, SQL and mail.

#include <stdlib.h>

#include "dts_internal.h"

bool dts_connection(const char *name, dts_connection_kind *kind, dts_value *address) {
    task_string_t lent_name = dts_lend_text(name);
    stepwell_dts_connections_connection_t found;
    dts_wit_error error;
    *address = dts_null();
    if (!stepwell_dts_connections_get(&lent_name, &found, &error)) {
        return dts_outcome(false, &error);
    }
    *kind = (dts_connection_kind)found.tag;
    if (*kind == DTS_FOLDER || *kind == DTS_HTTP) {
        *address = dts_string(dts_take_text(found.val.folder.ptr, found.val.folder.len));
    }
    return true;
}

bool dts_execute(const char *connection, const char *sql, const dts_value *parameters, size_t count, int64_t *changed) {
    task_string_t texts[] = {dts_lend_text(connection), dts_lend_text(sql)};
    stepwell_dts_sql_list_value_t lent = {dts_lend_all(parameters, count), count};
    int64_t unwanted;
    dts_wit_error error;
    bool done = stepwell_dts_sql_execute(&texts[0], &texts[1], &lent, changed ? changed : &unwanted, &error);
    free(lent.ptr);
    return dts_outcome(done, &error);
}

static bool control(bool (*call)(task_string_t *, dts_wit_error *), const char *connection) {
    task_string_t name = dts_lend_text(connection);
    dts_wit_error error;
    return dts_outcome(call(&name, &error), &error);
}

bool dts_begin(const char *connection) { return control(stepwell_dts_sql_begin, connection); }
bool dts_commit(const char *connection) { return control(stepwell_dts_sql_commit, connection); }
bool dts_rollback(const char *connection) { return control(stepwell_dts_sql_rollback, connection); }

struct dts_rows {
    stepwell_dts_sql_own_cursor_t cursor;
    size_t width;
    char **names;
    dts_value *row;
    // The values before `taken` have moved into rows.
    stepwell_dts_sql_list_value_t batch;
    size_t taken;
};

bool dts_query(const char *connection, const char *sql, const dts_value *parameters, size_t count, dts_rows **rows) {
    task_string_t texts[] = {dts_lend_text(connection), dts_lend_text(sql)};
    stepwell_dts_sql_list_value_t lent = {dts_lend_all(parameters, count), count};
    stepwell_dts_sql_own_cursor_t cursor;
    dts_wit_error error;
    bool opened = stepwell_dts_sql_query(&texts[0], &texts[1], &lent, &cursor, &error);
    free(lent.ptr);
    *rows = NULL;
    if (!opened) {
        return dts_outcome(false, &error);
    }
    task_list_string_t columns;
    stepwell_dts_sql_method_cursor_columns(stepwell_dts_sql_borrow_cursor(cursor), &columns);
    char **names = dts_allocate(columns.len, sizeof *names);
    for (size_t i = 0; i < columns.len; i++) {
        names[i] = dts_take_text(columns.ptr[i].ptr, columns.ptr[i].len);
    }
    if (columns.len > 0) {
        free(columns.ptr);
    }
    dts_value *row = dts_allocate(columns.len, sizeof *row);
    *rows = dts_allocate(1, sizeof **rows);
    **rows = (dts_rows){.cursor = cursor, .width = columns.len, .names = names, .row = row};
    return true;
}

size_t dts_column_count(const dts_rows *rows) { return rows->width; }

const char *dts_column_name(const dts_rows *rows, size_t position) {
    return position < rows->width ? rows->names[position] : NULL;
}

static void drop_batch(dts_rows *rows) {
    while (rows->taken < rows->batch.len) {
        stepwell_dts_types_value_free(&rows->batch.ptr[rows->taken++]);
    }
    if (rows->batch.len > 0) {
        free(rows->batch.ptr);
    }
    rows->batch.len = rows->taken = 0;
}

bool dts_next(dts_rows *rows, const dts_value **row) {
    *row = NULL;
    if (rows->taken == rows->batch.len) {
        drop_batch(rows);
        dts_wit_error error;
        if (!stepwell_dts_sql_method_cursor_next(stepwell_dts_sql_borrow_cursor(rows->cursor), &rows->batch, &error)) {
            return dts_outcome(false, &error);
        }
    }
    if (rows->batch.len > 0) {
        for (size_t i = 0; i < rows->width; i++) {
            dts_free(&rows->row[i]);
            rows->row[i] = dts_take(rows->batch.ptr[rows->taken++]);
        }
        *row = rows->row;
    }
    return true;
}

void dts_close(dts_rows *rows) {
    if (!rows) {
        return;
    }
    drop_batch(rows);
    for (size_t i = 0; i < rows->width; i++) {
        dts_free(&rows->row[i]);
        free(rows->names[i]);
    }
    stepwell_dts_sql_cursor_drop_own(rows->cursor);
    free(rows->row);
    free(rows->names);
    free(rows);
}

static task_list_string_t lend_addresses(const char *const *addresses) {
    size_t count = 0;
    while (addresses && addresses[count]) {
        count++;
    }
    task_list_string_t lent = {dts_allocate(count, sizeof *lent.ptr), count};
    for (size_t i = 0; i < count; i++) {
        lent.ptr[i] = dts_lend_text(addresses[i]);
    }
    return lent;
}

bool dts_send(const char *connection, const dts_mail *mail) {
    stepwell_dts_mail_attachment_t *attachments = dts_allocate(mail->attachment_count, sizeof *attachments);
    for (size_t i = 0; i < mail->attachment_count; i++) {
        const dts_attachment *own = &mail->attachments[i];
        attachments[i].name = dts_lend_text(own->name);
        attachments[i].content = (task_list_u8_t){(uint8_t *)own->content, own->length};
    }
    stepwell_dts_mail_message_t message = {
        .from = dts_lend_text(mail->from),
        .to = lend_addresses(mail->to),
        .cc = lend_addresses(mail->cc),
        .subject = dts_lend_text(mail->subject),
        .body = dts_lend_text(mail->body),
        .attachments = {attachments, mail->attachment_count},
    };
    task_string_t name = dts_lend_text(connection);
    dts_wit_error error;
    bool sent = stepwell_dts_mail_send(&name, &message, &error);
    free(message.to.ptr);
    free(message.cc.ptr);
    free(attachments);
    return dts_outcome(sent, &error);
}
