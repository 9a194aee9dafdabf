// Notes a file's CRC-32 in the ledger, and warns if another file has the same.

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "dts.h"

static uint32_t crc32_of(FILE *file) {
    uint32_t crc = UINT32_MAX;
    for (int byte = getc(file); byte != EOF; byte = getc(file)) {
        crc ^= (uint32_t)byte;
        for (int bit = 0; bit < 8; bit++) {
            crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
        }
    }
    return ~crc;
}

// The instance ends with the task, so what is still allocated at a return needs no freeing.
dts_result dts_task(void) {
    dts_value path;
    DTS_TRY(dts_get("File", &path));
    FILE *file = fopen(path.text, "rb");
    uint32_t sum = file ? crc32_of(file) : 0;
    if (!file || ferror(file)) {
        return dts_throw(errno, "cannot read %s: %s", path.text, strerror(errno));
    }
    char crc[9];
    snprintf(crc, sizeof crc, "%08" PRIx32, sum);

    dts_rows *same;
    const dts_value *row;
    const char *others = "SELECT name FROM files WHERE name <> ? AND crc = ? ORDER BY name";
    DTS_TRY(dts_query("ledger", others, DTS_VALUES(path, dts_string(crc)), &same));
    DTS_TRY(dts_next(same, &row));
    if (row) {
        dts_warning(0, "", "%s has the same checksum as %s", path.text, row[0].text);
    }
    dts_close(same);

    DTS_TRY(dts_execute("ledger", "REPLACE INTO files VALUES (?, ?)", DTS_VALUES(path, dts_string(crc)), NULL));
    return DTS_SUCCESS;
}
