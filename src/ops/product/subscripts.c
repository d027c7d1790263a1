/* Reads einsum's subscripts by NumPy's rules, and checks the operands' shapes against them. */
#include "ops/product/einsum.h"

#include <string.h>

/* A symbol is a letter, in ASCII's order, or ELLIPSIS plus an axis of that, counted from its end.
 */
enum { ALPHABET = 26, ELLIPSIS = 2 * ALPHABET, SYMBOLS = ELLIPSIS + TN_MAX_DIMS };

typedef struct {
    const char *subscripts, *at;
    ops_equation *equation;
    int label_count, ellipsis_ndim;
    uint8_t label_of[SYMBOLS]; /* 1 + a label, or 0 */
    bool repeated[SYMBOLS];
} reader;

/* The subscripts of one operand, or of the output. */
typedef struct {
    int letter_count;
    int ellipsis_at; /* among the letters, or -1 */
    uint8_t letters[TN_MAX_DIMS];
} word;

#define REFUSE(status, format, ...)                                                                \
    core_fail(status, "einsum: in '%.80s', " format, text->subscripts, __VA_ARGS__)

static char letter_of(int symbol) {
    return (char)(symbol < ALPHABET ? 'A' + symbol : 'a' + symbol - ALPHABET);
}

/* Stops at a comma, an arrow or the end. */
static tn_status read_word(reader *text, word *found) {
    found->letter_count = 0;
    found->ellipsis_at = -1;
    for (char c; (c = *text->at) && c != ',' && !(c == '-' && text->at[1] == '>'); text->at++) {
        const bool upper = c >= 'A' && c <= 'Z';
        if (upper || (c >= 'a' && c <= 'z')) {
            if (found->letter_count == TN_MAX_DIMS)
                return REFUSE(TN_ERROR_SHAPE, "an array has more than %d letters", TN_MAX_DIMS);
            found->letters[found->letter_count++] = (uint8_t)(upper ? c - 'A' : c - 'a' + ALPHABET);
        } else if (strncmp(text->at, "...", 3) == 0 && found->ellipsis_at < 0) {
            found->ellipsis_at = found->letter_count;
            text->at += 2;
        } else if (c != ' ') {
            return REFUSE(TN_ERROR_VALUE,
                          "character %d is no letter, comma, '->' or an array's one '...'",
                          (int)(text->at - text->subscripts));
        }
    }
    return TN_OK;
}

/* The symbol of an axis, where the ellipsis stands for `spread` of them. */
static int symbol_at(const word *given, int axis, int spread) {
    if (axis < given->ellipsis_at) return given->letters[axis];
    const int beyond = axis - given->ellipsis_at - spread;
    return beyond < 0 ? ELLIPSIS - beyond - 1 : given->letters[axis - spread];
}

static CORE_COLD tn_status refuse_extent(const reader *text, size_t index, const tn_array *x,
                                         int axis, int symbol, int64_t other) {
    const char letter[] = {letter_of(symbol), '\0'};
    return REFUSE(TN_ERROR_SHAPE,
                  "'%s' has extent %" PRId64 " in axis %d of arrays[%zu], whose shape is %s, but "
                  "%" PRId64 " before that",
                  symbol < ELLIPSIS ? letter : "...", core_shape(x)[axis], axis, index,
                  OPS_SHAPE(x), other);
}

static tn_status read_operand(reader *text, ops_factor *factor, size_t index, const tn_array *x) {
    word given;
    if (read_word(text, &given)) return core_failed();
    const int spread = x->ndim - given.letter_count;
    if (spread < 0 || (spread > 0 && given.ellipsis_at < 0))
        return REFUSE(TN_ERROR_SHAPE, "arrays[%zu] has %d letter%s, but its shape is %s", index,
                      given.letter_count, given.letter_count == 1 ? "" : "s", OPS_SHAPE(x));
    if (spread > text->ellipsis_ndim) text->ellipsis_ndim = spread;
    int64_t *extents = text->equation->extents;
    ops_label_set seen = factor->labels = 0;
    for (int axis = 0; axis < x->ndim; axis++) {
        const int symbol = symbol_at(&given, axis, spread);
        text->repeated[symbol] = text->label_of[symbol];
        if (!text->label_of[symbol]) {
            if (text->label_count == OPS_MOST_LABELS)
                return REFUSE(TN_ERROR_SHAPE, "there are more than %d different axes",
                              OPS_MOST_LABELS);
            extents[text->label_count++] = 1;
            text->label_of[symbol] = (uint8_t)text->label_count;
        }
        const int label = text->label_of[symbol] - 1;
        const ops_label_set bit = ops_label_bit(label);
        const int64_t extent = core_shape(x)[axis];
        /* An extent of 1 broadcasts to another operand's, but not along a diagonal. */
        const int64_t before = seen & ~factor->labels & bit ? 1 : extents[label];
        if (extent != before && (seen & bit || (extent != 1 && before != 1)))
            return refuse_extent(text, index, x, axis, symbol, before);
        seen |= bit;
        if (extent == 1) continue;
        extents[label] = extent;
        factor->strides[label] =
            core_strides(x)[axis] + (factor->labels & bit ? factor->strides[label] : 0);
        factor->labels |= bit;
    }
    return TN_OK;
}

/* Without an arrow: the ellipsis, and then the letters that occur once. */
static tn_status imply_output(const reader *text, word *output) {
    *output = (word){0};
    for (int symbol = 0; symbol < ELLIPSIS; symbol++) {
        if (!text->label_of[symbol] || text->repeated[symbol]) continue;
        if (output->letter_count == TN_MAX_DIMS)
            return REFUSE(TN_ERROR_SHAPE, "the result has more than %d axes", TN_MAX_DIMS);
        output->letters[output->letter_count++] = (uint8_t)symbol;
    }
    return TN_OK;
}

static tn_status read_output(reader *text) {
    word given;
    const bool has_arrow = *text->at;
    if (has_arrow) text->at += 2;
    if (has_arrow ? read_word(text, &given) : imply_output(text, &given)) return core_failed();
    if (*text->at) return REFUSE(TN_ERROR_VALUE, "'%.80s' follows the output", text->at);
    const int spread = text->ellipsis_ndim;
    if (spread > 0 && given.ellipsis_at < 0)
        return REFUSE(TN_ERROR_VALUE, "the output needs a '...', which stands for %d %s", spread,
                      spread == 1 ? "axis" : "axes");
    ops_label_list *output = &text->equation->output;
    ops_label_set seen = 0;
    for (output->count = 0; output->count < given.letter_count + spread; output->count++) {
        const int symbol = symbol_at(&given, output->count, spread);
        const int label = text->label_of[symbol] - 1;
        if (label < 0 || seen & ops_label_bit(label))
            return REFUSE(TN_ERROR_VALUE, "the output has '%c'%s", letter_of(symbol),
                          label < 0 ? ", which no operand has" : " twice");
        seen |= ops_label_bit(label);
        output->labels[output->count] = (uint8_t)label;
    }
    return TN_OK;
}

tn_status ops_read_subscripts(ops_equation *equation, ops_factor *factors, const char *subscripts,
                              size_t count, tn_array *const *arrays) {
    reader *text = &(reader){.subscripts = subscripts, .at = subscripts, .equation = equation};
    size_t named = 1;
    for (const char *at = subscripts; *at && *at != '>'; at++) named += *at == ',';
    if (named != count)
        return REFUSE(TN_ERROR_VALUE, "%zu array%s named, but %zu given", named,
                      named == 1 ? " is" : "s are", count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) text->at++;
        if (read_operand(text, &factors[i], i, arrays[i])) return core_failed();
    }
    return read_output(text);
}
