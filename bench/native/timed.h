/* The timed loop of the contestants in C++. */
#ifndef TENON_BENCH_TIMED_H
#define TENON_BENCH_TIMED_H

#include "contestant.h"

#include <cstring>
#include <string>

/* Times a step that leaves its result in `out`. */
template <typename Out, typename Step> double timed(const compare_job &job, Out &out, Step step) {
    double start = compare_now();
    for (int64_t i = 0; i < job.repeats; i++) {
        step();
        asm volatile("" : : "r"(out.data()) : "memory"); /* or all but the last might be dropped */
    }
    double seconds = compare_now() - start;
    if (!job.result) return seconds;
    if (out.size() * sizeof(*out.data()) != job.result_bytes) return -1;
    std::memcpy(job.result, out.data(), job.result_bytes);
    return seconds;
}

#endif
