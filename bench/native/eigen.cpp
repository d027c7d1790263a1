/* Eigen Tensor as a contestant: the small calls, the large operations and concat. */
#include "eigen.h"

namespace {

using Vector = Array<float, 1>;
using Pair = Eigen::array<Eigen::Index, 2>;

double run_small(const compare_job &job, const std::string &name) {
    Eigen::array<Eigen::Index, 1> length{job.inputs[0].columns};
    Vector a = matrix_of<float>(job.inputs[0]).reshape(length);
    Vector b = matrix_of<float>(job.inputs[1]).reshape(length), out = a;
    Eigen::TensorFixedSize<float, Eigen::Sizes<>, Eigen::RowMajor> number;
    if (name == "sum") return timed(job, number, [&] { number = a.sum(); });
    if (name == "add") return timed(job, out, [&] { out = Vector(a + b); });
    if (name == "add_in_place") return timed(job, out, [&] { out += b; });
    if (name == "subtract") return timed(job, out, [&] { out = Vector(a - b); });
    if (name == "subtract_in_place") return timed(job, out, [&] { out -= b; });
    if (name == "multiply") return timed(job, out, [&] { out = Vector(a * b); });
    if (name == "multiply_in_place") return timed(job, out, [&] { out *= b; });
    if (name == "cumsum") return timed(job, out, [&] { out = Vector(a.cumsum(0)); });
    if (name == "cumsum_in_place") return timed(job, out, [&] { out = out.cumsum(0); });
    if (name == "assign") return timed(job, out, [&] { out = b; });
    return -1;
}

double run_large(const compare_job &job, const Pool &pool, const std::string &name) {
    auto a = matrix_of<float>(job.inputs[0]), b = matrix_of<float>(job.inputs[job.count - 1]);
    Eigen::Index n = a.dimension(0);
    Eigen::array<Eigen::Index, 1> first{0}, second{1};
    Eigen::DSizes<Eigen::Index, 1> flat(n * n);
    if (name == "add") return timed_new<float>(job, pool, a + b, n, n);
    if (name == "add_row") return timed_new<float>(job, pool, a + b.broadcast(Pair{n, 1}), n, n);
    if (name == "add_transposed")
        return timed_new<float>(job, pool, a + b.shuffle(Pair{1, 0}), n, n);
    if (name == "exp") return timed_new<float>(job, pool, a.exp(), n, n);
    if (name == "transposed_copy") return timed_new<float>(job, pool, a.shuffle(Pair{1, 0}), n, n);
    if (name == "sum_axis_0") return timed_new<float>(job, pool, a.sum(first), n);
    if (name == "max_axis_1") {
        /* The other libraries propagate NaN too. */
        auto greatest = a.maximum<decltype(second), Eigen::PropagateNaN>(second);
        return timed_new<float>(job, pool, greatest, n);
    }
    if (name == "cumsum_flat") return timed_new<float>(job, pool, a.reshape(flat).cumsum(0), n * n);
    if (name == "cumsum_axis_0") return timed_new<float>(job, pool, a.cumsum(0), n, n);
    Array<float, 0> number;
    if (name == "sum") return timed(job, number, [&] { number.device(pool) = a.sum(); });
    return -1;
}

/* Eigen concatenates only pairs, so each input is assigned to a slice of the result. */
double run_concat(const compare_job &job, const Pool &pool) {
    Array<float, 2> out;
    return timed(job, out, [&] {
        Eigen::Index columns = 0, start = 0;
        for (size_t i = 0; i < job.count; i++) columns += job.inputs[i].columns;
        out = Array<float, 2>();
        out.resize(job.inputs[0].rows, columns);
        for (size_t i = 0; i < job.count; start += job.inputs[i++].columns) {
            auto piece = matrix_of<float>(job.inputs[i]);
            out.slice(Pair{0, start}, piece.dimensions()).device(pool) = piece;
        }
    });
}

} // namespace

double compare_run(const compare_job *job) {
    static Eigen::ThreadPool threads(static_cast<int>(job->threads));
    Pool pool(&threads, threads.NumThreads());
    std::string name = job->operation;
    if (name.rfind("gemm_", 0) == 0) return run_gemm(*job, pool);
    if (name == "concat") return run_concat(*job, pool);
    return job->inputs[0].rows == 1 ? run_small(*job, name) : run_large(*job, pool, name);
}

const char *compare_version(void) {
    static const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." +
                                       std::to_string(EIGEN_MAJOR_VERSION) + "." +
                                       std::to_string(EIGEN_MINOR_VERSION);
    return version.c_str();
}
