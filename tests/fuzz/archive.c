/* Fuzzes the .npz and .safetensors readers, between which the content decides. */
#include "fuzz.h"

enum { MAX_INFLATION = 1032 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tn_archive *archive = tn_archive_load(fuzz_file(data, size), tn_cpu());
    if (!archive) {
        fuzz_check_refusal();
        return 0;
    }
    size_t bytes = 0;
    for (size_t i = 0; i < tn_archive_count(archive); i++)
        bytes += fuzz_check_array(tn_archive_find(archive, tn_archive_name(archive, i)));
    fuzz_require(bytes <= MAX_INFLATION * size);
    tn_archive_release(archive);
    return 0;
}
