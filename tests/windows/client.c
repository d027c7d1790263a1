/* An outside program for `check`. It uses no C library, since the one of MSVC is not at hand. */
#include "tenon.h"

__declspec(dllimport) __declspec(noreturn) void ExitProcess(unsigned status);

int _fltused; /* MSVC's mark of a program with floating point */

int main(void) {
    tn_array *ones = tn_ones(TN_DIMS(1000, 1000), TN_FLOAT32, tn_cpu()), *half = tn_scalar(0.5);
    tn_array *halves = tn_multiply(ones, half), *both = tn_concat(TN_ARRAYS(ones, halves), 0);
    double sum = 0;
    const bool right = tn_sum_number(&sum, both) == TN_OK && sum == 1500000;
    const bool refused = !tn_add(ones, both) && tn_error_code() == TN_ERROR_SHAPE;
    ExitProcess(right && refused ? 0 : 1);
}
