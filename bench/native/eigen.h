/* What the two halves of the Eigen Tensor contestant share. They are two because each compiles
 * slowly. */
#ifndef TENON_BENCH_EIGEN_H
#define TENON_BENCH_EIGEN_H

#include "timed.h"

#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

#include <new>

template <typename T, int Rank> using Array = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
using Pool = Eigen::ThreadPoolDevice;

template <typename T> Eigen::TensorMap<Array<T, 2>> matrix_of(const compare_input &input) {
    return {static_cast<T *>(input.data), input.rows, input.columns};
}

/* Times an expression on the threads. Each result goes into new memory, or into the job's `out`. */
template <typename T, typename Expression, typename... Extents>
double timed_new(const compare_job &job, const Pool &pool, const Expression &expression,
                 Extents... extents) {
    using Result = Array<T, sizeof...(Extents)>;
    Result fresh;
    Eigen::TensorMap<Result> out(static_cast<T *>(job.out), extents...);
    return timed(job, out, [&] {
        if (!job.out) {
            fresh = Result();
            fresh.resize(extents...);
            new (&out) Eigen::TensorMap<Result>(fresh.data(), extents...);
        }
        out.device(pool) = expression;
    });
}

double run_gemm(const compare_job &job, const Pool &pool);

#endif
