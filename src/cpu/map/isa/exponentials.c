/* The loops of exp, tanh, sigmoid and erf, on which softmax and the activations of networks spend
 * their time. They have no branch on a value, and the last elements take the same path as the
 * others. */
#include "cpu/map/table.h"
#include "cpu/simd/exp.h"

#include <math.h>

/* Vectors in one turn of a loop. Their chains of dependent steps are long, and must overlap. */
enum { TURN_VECTORS = 4 };

/* tanh(w) is w + w^3 q(w^2) for w from 0 to ln(2) / 2. These were found in the same way, and err by
 * about a tenth of an ulp at most. */
static const float tanh_series_f32[] = {0.019551085f, -0.053751823f, 0.13332547f, -0.33333325f};
static const double tanh_series_f64[] = {
    0.00047926633054204323, -0.001432859542552049, 0.0035895292247398037, -0.008863065115882767,
    0.021869482080690835,   -0.053968253835274954, 0.13333333333204905,   -0.3333333333333294};

#ifdef SIMD_AVX512
/* AVX-512 looks up one of 32 floats in one step, so a float32 tanh is a quartic on each of 32
 * intervals. They are the eighths of the four binades from 0.625 to 10, less 0.625, so they widen
 * from 1/16 to 1 as tanh flattens. Column 18 is the first, and column 17 the last.
 *
 * The first row has a point of each interval, and the others the coefficients about it, highest
 * first. Each quartic is the minimax one in ulps, and its point is one near the middle where its
 * value is all but a float. The first starts 0 + x, which keeps the digits of a small x. */
static const float tanh_quartics[6][32] __attribute__((aligned(CPU_VECTOR_BYTES))) = {
    {1.50124f,    1.7509882f,  2.001718f,   2.2499213f, 2.5005827f, 2.7496405f,   3.0001116f,
     3.250013f,   3.627647f,   4.125634f,   4.6274357f, 5.1264186f, 5.6255126f,   6.1298876f,
     6.625575f,   7.1188126f,  7.859625f,   8.664175f,  0.0f,       0.093338184f, 0.15590675f,
     0.21867125f, 0.28137174f, 0.34368482f, 0.4375555f, 0.5626024f, 0.68760824f,  0.81172174f,
     0.93736786f, 1.0624502f,  1.1872878f,  1.3130356f},
    {-0.024770524f,   -0.023464823f,   -0.01789511f,    -0.0123422295f, -0.008067313f,
     -0.0051148566f,  -0.0031857218f,  -0.0019633323f,  -0.0009494101f, -0.00035190582f,
     -0.00012981704f, -4.7805548e-05f, -1.759325e-05f,  -6.473084e-06f, -2.381435e-06f,
     -8.760978e-07f,  -2.0416194e-07f, -2.7630376e-08f, 0.015964154f,   0.06069248f,
     0.09693657f,     0.12726334f,     0.14951341f,     0.16404422f,    0.16958016f,
     0.15381266f,     0.11942879f,     0.07990438f,     0.04337878f,    0.01449489f,
     -0.0055441754f,  -0.01764726f},
    {0.08764033f,   0.062900305f,   0.0420792f,    0.02716916f,    0.017058033f,   0.010591186f,
     0.0065024365f, 0.003976028f,   0.0019021027f, 0.00070520275f, 0.00025885308f, 9.5469484e-05f,
     3.519158e-05f, 1.2833872e-05f, 4.762516e-06f, 1.7757465e-06f, 4.2257324e-07f, 7.879055e-08f,
     -0.33391088f,  -0.32170522f,   -0.30188033f,  -0.27359888f,   -0.23868105f,   -0.1993913f,
     -0.13616431f,  -0.054474663f,  0.01413759f,   0.06369696f,    0.09449473f,    0.108623125f,
     0.11051259f,   0.10437995f},
    {-0.16324145f,    -0.1069537f,     -0.06789212f,    -0.042516094f,   -0.026206294f,
     -0.01609361f,    -0.009814996f,   -0.005977509f,   -0.0028171125f,  -0.0010424545f,
     -0.0003823486f,  -0.00014098312f, -5.1964966e-05f, -1.8948282e-05f, -7.032116e-06f,
     -2.6227676e-06f, -5.9584886e-07f, -1.2050522e-07f, 5.942104e-06f,   -0.09226195f,
     -0.15095656f,    -0.20527795f,    -0.25356373f,    -0.29457614f,    -0.34187618f,
     -0.37733045f,    -0.38426176f,    -0.36904892f,    -0.3385467f,     -0.29989982f,
     -0.25849476f,    -0.217734f},
    {0.18030159f,  0.11360024f,    0.07041681f,    0.043471303f,   0.02656145f,    0.01622571f,
     0.009863754f, 0.0059955f,     0.0028212583f,  0.0010429953f,  0.00038244264f, 0.00014099624f,
     5.1966e-05f,  1.8951001e-05f, 7.0321125e-06f, 2.6222058e-06f, 5.944624e-07f,  1.1935285e-07f,
     1.0f,         0.9913383f,     0.97608155f,    0.95366687f,    0.92482847f,    0.8905958f,
     0.8305722f,   0.7399963f,     0.6442557f,     0.5503778f,     0.46122873f,    0.38126093f,
     0.3115386f,   0.2517033f},
    {0.9053721f,  0.9414879f,  0.96414876f, 0.9780227f,  0.9866298f,  0.9918539f,  0.99505585f,
     0.9969977f,  0.99858814f, 0.9994783f,  0.9998087f,  0.9999295f,  0.999974f,   0.9999905f,
     0.9999965f,  0.9999987f,  0.9999997f,  0.99999994f, 0.0f,        0.09306807f, 0.15465571f,
     0.21525124f, 0.27417418f, 0.33076307f, 0.41161615f, 0.50990576f, 0.5964433f,  0.67053896f,
     0.7340106f,  0.7865998f,  0.8297358f,  0.8650415f}};

CORE_INLINE simd_f32 look_up(const float row[32], simd_u32 columns) {
    return _mm512_permutex2var_ps(simd_load(simd_f32, row), (__m512i)columns,
                                  simd_load(simd_f32, row + 16));
}

CORE_INLINE simd_f32 tanh_by_table(simd_f32 a) {
    const simd_u32 columns = (simd_u32)(a + 0.625f) >> 20;
    const simd_f32 offset = a - look_up(tanh_quartics[0], columns);
    simd_f32 value = look_up(tanh_quartics[1], columns);
#pragma GCC unroll 4
    for (int row = 2; row < 6; row++)
        value = simd_fma(value, offset, look_up(tanh_quartics[row], columns));
    return value;
}
#define TANH_OF_MAGNITUDE tanh_by_table
#endif

#define S f32
#define T float
#define BITS simd_u32
#define FRACTION_BITS 23
#define TANH_IS_ONE 9.25f
#include "cpu/map/isa/exponentials.inc"

#define S f64
#define T double
#define BITS simd_u64
#define FRACTION_BITS 52
#define TANH_IS_ONE 20.0
#include "cpu/map/isa/exponentials.inc"

#include "cpu/map/isa/erf.inc"

static void enter(void) {
    cpu_maps.binary[SCALAR_OP_ERF][TN_FLOAT32] = erf_loop_f32;
    cpu_maps.binary[SCALAR_OP_SIGMOID][TN_FLOAT32] = sigmoid_loop_f32;
    cpu_maps.binary[SCALAR_OP_SIGMOID][TN_FLOAT64] = sigmoid_loop_f64;
    cpu_maps.binary[SCALAR_OP_EXP][TN_FLOAT32] = exp_loop_f32;
    cpu_maps.binary[SCALAR_OP_EXP][TN_FLOAT64] = exp_loop_f64;
    cpu_maps.binary[SCALAR_OP_TANH][TN_FLOAT32] = tanh_loop_f32;
    cpu_maps.binary[SCALAR_OP_TANH][TN_FLOAT64] = tanh_loop_f64;
}

const cpu_map_part CPU_ISA_NAME(cpu_map_exponentials) = {enter};
