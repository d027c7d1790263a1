/* The routines, and the choice among them. */
#include "scalar/linalg/cholesky.inc"
#include "scalar/linalg/det.inc"
#include "scalar/linalg/eigh.inc"
#include "scalar/linalg/qr.inc"
#include "scalar/linalg/svd.inc"

static void conjugate(linalg_pointer w, const plan_place *place) {
    for (int64_t j = 0; j < place->columns; j++) {
        for (int64_t i = 0; i < place->rows; i++) {
            linalg_pointer z = w + place->offset + i * place->row_step + j * place->column_step;
            *z = linalg_conj(*z);
        }
    }
}

/* The inputs are in their places, as they lay in memory. */
static linalg_mask compute(plan_routine routine, const plan_workspace *workspace,
                           linalg_pointer w) {
    typedef linalg_mask function(linalg_pointer w, const linalg_layout *s);
    static function *const functions[] = {
        [PLAN_SOLVE] = linalg_solve,
        [PLAN_INVERSE] = linalg_inverse,
        [PLAN_DET] = linalg_det,
        [PLAN_SLOGDET] = linalg_slogdet,
        [PLAN_CHOLESKY] = linalg_cholesky,
        [PLAN_TRIANGULAR] = linalg_triangular,
        [PLAN_QR] = linalg_qr,
        [PLAN_EIGH] = linalg_eigh,
        [PLAN_SVD] = linalg_svd,
#if LINALG_INDEXED
        [PLAN_LU] = linalg_lu,
        [PLAN_REFLECTORS] = linalg_reflectors,
#endif
    };
    for (int i = 0; LINALG_COMPLEX && i < workspace->input_count; i++) {
        const plan_place *place = &workspace->inputs[i];
        if (place->content == PLAN_NUMBERS && place->operand->conjugate) conjugate(w, place);
    }
    return functions[routine](w, &workspace->layout);
}
