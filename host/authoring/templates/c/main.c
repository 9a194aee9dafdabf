#include <stdio.h>

#include "dts.h"

dts_result dts_task(void) {
    dts_value name;
    DTS_TRY(dts_get("$Package::Name", &name));
    if (name.length == 0) {
        dts_free(&name);
        return dts_throw(1, "there is nobody to greet");
    }

    char greeting[200];
    snprintf(greeting, sizeof greeting, "Hello, %s!", name.text);
    dts_free(&name);
    dts_information(0, "", "%s", greeting);
    DTS_TRY(dts_set("Greeting", dts_string(greeting)));
    return DTS_SUCCESS;
}
