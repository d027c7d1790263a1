/* Eigen's fixed-size matrices as a contestant: linear algebra on each matrix of a batch, by the
 * methods that its manual recommends. The results follow each other as Tenon's do. */
#include "timed.h"

#include <Eigen/Dense>

#include <vector>

namespace {

template <typename T, int N> double run(const compare_job &job, const std::string &name) {
    using Matrix = Eigen::Matrix<T, N, N, Eigen::RowMajor>;
    using Vector = Eigen::Matrix<T, N, 1>;
    constexpr size_t side = N, square = side * side;
    const size_t count = static_cast<size_t>(job.inputs[0].rows) / side;
    const T *a = static_cast<T *>(job.inputs[0].data);
    const T *b = static_cast<T *>(job.inputs[job.count - 1].data);

    /* A matrix has `elements` of results. An array of them starts after `before` of each. */
    std::vector<T> out;
    auto each = [&](size_t elements, auto step) {
        out.resize(count * elements);
        return timed(job, out, [&] {
            for (size_t i = 0; i < count; i++) step(i, Matrix(Matrix::Map(a + i * square)));
        });
    };
    auto matrix = [&](size_t before, size_t i) {
        return Matrix::Map(&out[before * count + i * square]);
    };
    auto vector = [&](size_t before, size_t i) {
        return Vector::Map(&out[before * count + i * side]);
    };

    if (name == "solve")
        return each(side, [&](size_t i, const Matrix &x) {
            vector(0, i) = x.partialPivLu().solve(Vector::Map(b + i * side));
        });
    if (name == "inv")
        return each(square, [&](size_t i, const Matrix &x) { matrix(0, i) = x.inverse(); });
    if (name == "det") return each(1, [&](size_t i, const Matrix &x) { out[i] = x.determinant(); });
    if (name == "cholesky")
        return each(square, [&](size_t i, const Matrix &x) { matrix(0, i) = x.llt().matrixL(); });
    if (name == "qr")
        return each(2 * square, [&](size_t i, const Matrix &x) {
            const Eigen::HouseholderQR<Matrix> qr(x);
            matrix(0, i) = Matrix(qr.householderQ());
            matrix(square, i) = qr.matrixQR().template triangularView<Eigen::Upper>();
        });
    if (name == "eigh")
        return each(side + square, [&](size_t i, const Matrix &x) {
            const Eigen::SelfAdjointEigenSolver<Matrix> solver(x);
            vector(0, i) = solver.eigenvalues();
            matrix(side, i) = solver.eigenvectors();
        });
    if (name == "svd")
        return each(side + 2 * square, [&](size_t i, const Matrix &x) {
            const Eigen::JacobiSVD<Matrix> svd(x, Eigen::ComputeFullU | Eigen::ComputeFullV);
            matrix(0, i) = svd.matrixU();
            vector(square, i) = svd.singularValues();
            matrix(square + side, i) = svd.matrixV().transpose();
        });
    return -1;
}

} // namespace

double compare_run(const compare_job *job) {
    const std::string dtype = job->dtype;
    const int64_t n = job->inputs[0].columns;
    if (dtype == "float32" && n == 3) return run<float, 3>(*job, job->operation);
    if (dtype == "float32" && n == 4) return run<float, 4>(*job, job->operation);
    return dtype == "float64" && n == 6 ? run<double, 6>(*job, job->operation) : -1;
}

const char *compare_version(void) {
    return EIGEN_MAKESTRING(EIGEN_WORLD_VERSION) "." EIGEN_MAKESTRING(
        EIGEN_MAJOR_VERSION) "." EIGEN_MAKESTRING(EIGEN_MINOR_VERSION);
}
