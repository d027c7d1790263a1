/* Eigen Tensor's products of square matrices, named gemm_NN to gemm_TT by their transposes. */
#include "eigen.h"

#include <complex>

namespace {

template <typename T> double contract(const compare_job &job, const Pool &pool) {
    auto a = matrix_of<T>(job.inputs[0]), b = matrix_of<T>(job.inputs[1]);
    const char *ops = job.operation + std::strlen("gemm_");
    Eigen::array<Eigen::IndexPair<int>, 1> axes{{{ops[0] == 'N', ops[1] == 'T'}}};
    return timed_new<T>(job, pool, a.contract(b, axes), a.dimension(0), a.dimension(0));
}

} // namespace

double run_gemm(const compare_job &job, const Pool &pool) {
    std::string dtype = job.dtype;
    if (dtype == "float32") return contract<float>(job, pool);
    if (dtype == "float64") return contract<double>(job, pool);
    return dtype == "complex64" ? contract<std::complex<float>>(job, pool) : -1;
}
