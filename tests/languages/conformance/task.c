#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dts.h"

static const int64_t BIG = 9007199254740993;

static void refused(const char *part, bool succeeded) {
    if (!succeeded) {
        dts_warning(dts_last_error().code, part, "%s", dts_last_error().message);
    }
}

static dts_result values_and_events(void) {
    const char *names[] = {"Bool",  "Int32",    "Int64", "Double", "Decimal", "String",
                           "Empty", "DateTime", "Bytes", "Json",   "Null"};
    dts_value value;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char copy[20];
        snprintf(copy, sizeof copy, "%sCopy", names[i]);
        DTS_TRY(dts_get(names[i], &value));
        DTS_TRY(dts_set(copy, value));
        dts_free(&value);
    }

    dts_information(1, "part", "é𝄞");
    dts_warning(-2, "", "careful");
    dts_fire_error(3, "part", "wrong");
    dts_progress("half", 50, 5000000000, "part");
    dts_progress("all", 100, DTS_NO_COUNT, NULL);
    DTS_TRY(dts_get("System::TaskName", &value));
    printf("%s in %s\n", value.text, getenv("REGION"));
    fputs("on stderr\n", stderr);
    dts_log(dts_should_stop() ? "stopping" : "going on");
    dts_custom_event("Literals", "one of each",
                     DTS_VALUES(dts_null(), dts_bool(true), dts_int32(7), dts_int64(BIG), dts_double(0.5),
                                dts_decimal("12.50"), dts_string("text"), dts_datetime("2027-01-31T18:00:00Z"),
                                dts_bytes("\0\xff", 2), dts_json("{\"a\": [1]}")),
                     "part");

    dts_connection_kind kind;
    refused("unlisted", dts_get("Hidden", &value));
    refused("mistyped", dts_set("Int32Copy", dts_string("text")));
    refused("unused", dts_connection("other", &kind, &value));
    refused("sql", dts_execute("db", "DELETE FROM missing", NULL, 0, NULL));
    return DTS_SUCCESS;
}

static dts_result sql(void) {
    int64_t changed;
    DTS_TRY(dts_begin("db"));
    DTS_TRY(dts_execute(
        "db", "INSERT INTO t VALUES (?, ?, ?, ?, ?)",
        DTS_VALUES(dts_int64(BIG), dts_double(0.5), dts_string("é"), dts_bytes("\0\xff", 2), dts_null()), &changed));
    dts_log("%lld changed", changed);
    DTS_TRY(dts_commit("db") && dts_begin("db") && dts_execute("db", "DELETE FROM t", NULL, 0, NULL));
    DTS_TRY(dts_rollback("db"));

    dts_rows *rows;
    DTS_TRY(dts_query("db", "SELECT * FROM t WHERE x = ?", DTS_VALUES(dts_double(0.5)), &rows));
    char columns[100] = "";
    for (size_t i = 0, used = 0; i < dts_column_count(rows); i++) {
        used += snprintf(columns + used, sizeof columns - used, i ? ",%s" : "%s", dts_column_name(rows, i));
    }
    for (const dts_value *row; dts_next(rows, &row) && row;) {
        dts_custom_event("Row", columns, row, dts_column_count(rows), "");
    }
    dts_close(rows);
    return DTS_SUCCESS;
}

static dts_result files_and_mail(void) {
    dts_connection_kind kind;
    dts_value folder;
    char path[100];
    char text[100];
    DTS_TRY(dts_connection("data", &kind, &folder) && kind == DTS_FOLDER);
    snprintf(path, sizeof path, "%s/in.txt", folder.text);
    fputs(fgets(text, sizeof text, fopen(path, "r")), fopen("/data/out.txt", "w"));

    dts_mail mail = {
        .from = "etl@example.com",
        .to = (const char *[]){"a@example.com", "b@example.com", NULL},
        .cc = (const char *[]){"c@example.com", NULL},
        .subject = "Café",
        .body = "Done.",
        .attachments = &(dts_attachment){"a.txt", "hello", 5},
        .attachment_count = 1,
    };
    DTS_TRY(dts_send("relay", &mail));
    return DTS_SUCCESS;
}

dts_result dts_task(void) {
    if (dts_arg(1) || strcmp(dts_arg(0), "failure") == 0) {
        return DTS_FAILURE;
    }
    if (strcmp(dts_arg(0), "exception") == 0) {
        dts_value hidden;
        DTS_TRY(dts_get("Hidden", &hidden));
    }
    dts_set_execution_value(dts_string("replaced"));
    dts_set_execution_value(dts_int32(42));
    return values_and_events() || sql() || files_and_mail() ? DTS_EXCEPTION : DTS_SUCCESS;
}
