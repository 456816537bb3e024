/* Checks one shader through the C API: cc check.c $(pkg-config --cflags --libs muster) */
#include <muster/muster.h>

#include <stdio.h>

int main(int count, char** arguments) {
    if (count != 2) return MUSTER_BAD_INPUT;
    const muster_source source = {.path = arguments[1]};
    muster_result* result = muster_check(&source, NULL);
    if (!result) return MUSTER_INTERNAL_ERROR;
    for (size_t index = 0; index < result->diagnostic_count; ++index) {
        const muster_diagnostic* each = &result->diagnostics[index];
        printf("%s:%u: %s [%s]\n", each->location.file, each->location.line, each->message, each->rule);
    }
    const int status = (int)result->status;
    muster_free_result(result);
    return status;
}
