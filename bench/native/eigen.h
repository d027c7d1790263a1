/* What the two halves of the Eigen contestant share. They are two because each compiles slowly. */
#ifndef TENON_BENCH_EIGEN_H
#define TENON_BENCH_EIGEN_H

#include "contestant.h"

#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

#include <cstring>
#include <string>

template <typename T, int Rank> using Array = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
using Pool = Eigen::ThreadPoolDevice;

template <typename T> Eigen::TensorMap<Array<T, 2>> matrix_of(const compare_input &input) {
    return {static_cast<T *>(input.data), input.rows, input.columns};
}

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

/* Times an expression on the threads, each time into a new array as the other libraries do. */
template <typename T, typename Expression, typename... Extents>
double timed_new(const compare_job &job, const Pool &pool, const Expression &expression,
                 Extents... extents) {
    Array<T, sizeof...(Extents)> out;
    return timed(job, out, [&] {
        out = decltype(out)();
        out.resize(extents...);
        out.device(pool) = expression;
    });
}

double run_gemm(const compare_job &job, const Pool &pool);

#endif
