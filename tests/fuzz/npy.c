/* Fuzzes the .npy reader. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tn_array *x = tn_load(fuzz_file(data, size), tn_cpu());
    if (x)
        fuzz_require(fuzz_check_array(x) < size);
    else
        fuzz_check_refusal();
    return 0;
}
