/* Eigen's Array and Matrix as a contestant: the small calls, and products of square matrices. */
#include "timed.h"

#include <Eigen/Core>

#include <complex>
#include <numeric>

namespace {

using Eigen::ArrayXf;

/* An Array has no scan of its own. */
void scan(ArrayXf &out, const ArrayXf &x) {
    std::partial_sum(x.data(), x.data() + x.size(), out.data());
}

ArrayXf scanned(const ArrayXf &x) {
    ArrayXf out(x.size());
    scan(out, x);
    return out;
}

ArrayXf array_of(const compare_input &input) {
    return ArrayXf::Map(static_cast<float *>(input.data), input.columns);
}

double run_small(const compare_job &job, const std::string &name) {
    ArrayXf a = array_of(job.inputs[0]), b = array_of(job.inputs[1]), out = a, number(1);
    if (name == "sum") return timed(job, number, [&] { number[0] = a.sum(); });
    if (name == "add") return timed(job, out, [&] { out = ArrayXf(a + b); });
    if (name == "add_in_place") return timed(job, out, [&] { out += b; });
    if (name == "subtract") return timed(job, out, [&] { out = ArrayXf(a - b); });
    if (name == "subtract_in_place") return timed(job, out, [&] { out -= b; });
    if (name == "multiply") return timed(job, out, [&] { out = ArrayXf(a * b); });
    if (name == "multiply_in_place") return timed(job, out, [&] { out *= b; });
    if (name == "cumsum") return timed(job, out, [&] { out = scanned(a); });
    if (name == "cumsum_in_place") return timed(job, out, [&] { scan(out, out); });
    if (name == "assign") return timed(job, out, [&] { out = b; });
    return -1;
}

template <typename T, int Size> double multiply(const compare_job &job) {
    using Matrix = Eigen::Matrix<T, Size, Size, Eigen::RowMajor>;
    Eigen::Index n = job.inputs[0].columns, size = job.inputs[0].rows * n;
    const T *a = static_cast<T *>(job.inputs[0].data), *b = static_cast<T *>(job.inputs[1].data);
    Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>> out(static_cast<T *>(job.out), size);
    auto one = [&](Eigen::Index start) {
        Matrix::Map(out.data() + start, n, n).noalias() =
            Matrix::Map(a + start, n, n) * Matrix::Map(b + start, n, n);
    };
    if (size == n * n) return timed(job, out, [&] { one(0); });
    return timed(job, out, [&] {
#pragma omp parallel for num_threads(job.threads)
        for (Eigen::Index start = 0; start < size; start += n * n) one(start);
    });
}

/* A program would give its tiniest matrices a size that the compiler knows. */
template <typename T> double run_matmul(const compare_job &job) {
    if (job.inputs[0].columns == 4) return multiply<T, 4>(job);
    if (job.inputs[0].columns == 5) return multiply<T, 5>(job);
    return multiply<T, Eigen::Dynamic>(job);
}

} // namespace

double compare_run(const compare_job *job) {
    std::string name = job->operation, dtype = job->dtype;
    if (name != "matmul") return run_small(*job, name);
    if (dtype == "float32") return run_matmul<float>(*job);
    if (dtype == "float64") return run_matmul<double>(*job);
    return dtype == "complex64" ? run_matmul<std::complex<float>>(*job) : -1;
}

const char *compare_version(void) {
    return EIGEN_MAKESTRING(EIGEN_WORLD_VERSION) "." EIGEN_MAKESTRING(
        EIGEN_MAJOR_VERSION) "." EIGEN_MAKESTRING(EIGEN_MINOR_VERSION);
}
