/* What reading and writing a .safetensors header share: its limits and its names for dtypes. */
#include "io/safetensors/safetensors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_HEADER = 100000000, /* the format's own limit */
    /* A parsed value takes up to 70 times its text, so values are counted before the parse. An
     * entry has three containers, and four commas more than it has axes. */
    MAX_CONTAINERS = 3 * IO_MAX_ENTRIES + 2,
    MAX_COMMAS = 12 * IO_MAX_ENTRIES
};

/* The format has no complex128. */
const char *const io_safetensors_codes[CORE_DTYPE_COUNT] = {
    [TN_BOOL] = "BOOL",   [TN_INT8] = "I8",      [TN_INT16] = "I16",     [TN_INT32] = "I32",
    [TN_INT64] = "I64",   [TN_UINT8] = "U8",     [TN_UINT16] = "U16",    [TN_UINT32] = "U32",
    [TN_UINT64] = "U64",  [TN_FLOAT16] = "F16",  [TN_BFLOAT16] = "BF16", [TN_FLOAT32] = "F32",
    [TN_FLOAT64] = "F64", [TN_COMPLEX64] = "C64"};

tn_status io_safetensors_check_size(uint64_t length, const io_place *place) {
    if (length <= MAX_HEADER) return TN_OK;
    return io_refuse(place, " has a .safetensors header of %" PRIu64 " bytes, but the limit is %d",
                     length, MAX_HEADER);
}

tn_status io_safetensors_count_values(const char *text, size_t length, const io_place *place) {
    size_t containers = 0, commas = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') quoted = !quoted;
        if (quoted) {
            i += text[i] == '\\';
            continue;
        }
        containers += text[i] == '{' || text[i] == '[';
        commas += text[i] == ',';
        if (containers > MAX_CONTAINERS || commas > MAX_COMMAS)
            return io_refuse(place, " has a header too large for the limit of %d entries",
                             IO_MAX_ENTRIES);
    }
    return TN_OK;
}

char *io_safetensors_dump(const json_t *value) {
    errno = 0;
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    /* Jansson overlooks a failed allocation while it writes a key. */
    if (errno != ENOMEM) return text;
    free(text);
    return NULL;
}
