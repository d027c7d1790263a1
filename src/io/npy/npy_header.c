/* The header of a .npy file: a Python dictionary of descr, fortran_order and shape. */
#include "io/npy/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Each dtype's descr without the byte order. NumPy has none for bfloat16. */
static const char *const codes[CORE_DTYPE_COUNT] = {
    [TN_BOOL] = "b1",      [TN_INT8] = "i1",       [TN_INT16] = "i2",   [TN_INT32] = "i4",
    [TN_INT64] = "i8",     [TN_UINT8] = "u1",      [TN_UINT16] = "u2",  [TN_UINT32] = "u4",
    [TN_UINT64] = "u8",    [TN_FLOAT16] = "f2",    [TN_FLOAT32] = "f4", [TN_FLOAT64] = "f8",
    [TN_COMPLEX64] = "c8", [TN_COMPLEX128] = "c16"};

/* NumPy reads a descr as numpy.dtype() would, so other writers also use the dtype's name and these.
 * Those whose size depends on the writer's system are read as 64 bits; had it meant fewer, the file
 * is found to be cut short. */
static const char *const aliases[CORE_DTYPE_COUNT] = {
    [TN_BOOL] = "? bool_ bool8",
    [TN_INT8] = "b byte",
    [TN_INT16] = "h short",
    [TN_INT32] = "i intc",
    [TN_INT64] = "q l p n longlong long int int_ intp",
    [TN_UINT8] = "B ubyte",
    [TN_UINT16] = "H ushort",
    [TN_UINT32] = "I uintc",
    [TN_UINT64] = "Q L P N ulonglong ulong uint uintp",
    [TN_FLOAT16] = "e half",
    [TN_FLOAT32] = "f single",
    [TN_FLOAT64] = "d double float float_",
    [TN_COMPLEX64] = "F csingle",
    [TN_COMPLEX128] = "D cdouble complex complex_"};

typedef struct {
    const char *at, *end;
} span;

typedef struct {
    span rest;
    const io_place *place;
    io_stored *stored;
} parser;

static size_t length_of(span text) { return (size_t)(text.end - text.at); }

static bool equals(span text, const char *word) {
    return length_of(text) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

static bool starts_with_one_of(span text, const char *characters) {
    return text.at < text.end && *text.at && strchr(characters, *text.at);
}

static void skip_space(parser *p) {
    while (starts_with_one_of(p->rest, " \t\r\n")) p->rest.at++;
}

/* Consumes a token if it comes next. */
static bool take(parser *p, const char *token) {
    skip_space(p);
    size_t length = strlen(token);
    if (length_of(p->rest) < length || memcmp(p->rest.at, token, length) != 0) return false;
    p->rest.at += length;
    return true;
}

/* The start of what is left, for a message. */
static io_quoted excerpt(span text) {
    enum { EXCERPT_BYTES = 48 };
    if (length_of(text) > EXCERPT_BYTES) text.end = text.at + EXCERPT_BYTES;
    while (text.end > text.at && (text.end[-1] == ' ' || text.end[-1] == '\n')) text.end--;
    return io_quote_bytes(text.at, length_of(text));
}

static tn_status expected(parser *p, const char *what) {
    skip_space(p);
    return io_refuse(p->place, " has a bad .npy header: expected %s, but found %s", what,
                     length_of(p->rest) ? excerpt(p->rest).text : "its end");
}

/* Python 2 may put a u before a string. */
static bool take_string(parser *p, span *content) {
    skip_space(p);
    span text = p->rest;
    if (starts_with_one_of(text, "u")) text.at++;
    if (!starts_with_one_of(text, "'\"")) return false;
    *content = (span){text.at + 1, memchr(text.at + 1, *text.at, length_of(text) - 1)};
    if (content->end) p->rest.at = content->end + 1;
    return content->end != NULL;
}

static const char *foreign_family(span code) {
    if (starts_with_one_of(code, "O")) return " (objects)";
    if (starts_with_one_of(code, "SUa")) return " (strings)";
    if (starts_with_one_of(code, "Mm")) return " (dates or durations)";
    return starts_with_one_of(code, "V") ? " (raw bytes)" : "";
}

static bool spells(span code, tn_dtype dtype) {
    for (const char *at = aliases[dtype]; at && *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (length == length_of(code) && memcmp(at, code.at, length) == 0) return true;
        at += length;
    }
    return (codes[dtype] && equals(code, codes[dtype])) || equals(code, core_dtype_name(dtype));
}

static tn_status parse_descr(parser *p) {
    span descr;
    skip_space(p);
    if (starts_with_one_of(p->rest, "[(")) {
        p->stored->content = IO_FOREIGN_ARRAY;
        return core_fail(TN_ERROR_UNSUPPORTED,
                         "%s has a structured dtype (records), which Tenon lacks", p->place->text);
    }
    if (!take_string(p, &descr)) return expected(p, "a dtype");
    span code = descr;
    p->stored->big_endian = starts_with_one_of(code, ">");
    if (starts_with_one_of(code, "<>|=")) code.at++;
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++) {
        p->stored->dtype = dtype;
        if (spells(code, dtype)) return TN_OK;
    }
    p->stored->content = IO_FOREIGN_ARRAY;
    return core_fail(TN_ERROR_UNSUPPORTED, "%s has dtype %s%s, which Tenon lacks", p->place->text,
                     excerpt(descr).text, foreign_family(code));
}

static tn_status parse_order(parser *p) {
    bool fortran = take(p, "True");
    p->stored->order = fortran ? TN_COLUMN_MAJOR : TN_ROW_MAJOR;
    return fortran || take(p, "False") ? TN_OK : expected(p, "True or False");
}

static tn_status parse_extent(parser *p, int64_t *extent) {
    static const char digits[] = "0123456789";
    skip_space(p);
    span text = p->rest;
    if (!starts_with_one_of(text, digits)) return expected(p, "an extent of 0 or more");
    for (*extent = 0; starts_with_one_of(text, digits); text.at++)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, *text.at - '0', extent))
            return expected(p, "an extent that fits 64 bits");
    /* Python 2 marks a long integer. */
    p->rest.at = text.at + starts_with_one_of(text, "L");
    return TN_OK;
}

static tn_status parse_shape(parser *p) {
    io_stored *stored = p->stored;
    if (!take(p, "(")) return expected(p, "a tuple");
    for (stored->ndim = 0; !take(p, ")");) {
        if (stored->ndim == TN_MAX_DIMS) {
            stored->content = IO_FOREIGN_ARRAY;
            return io_refuse(p->place, " has more than %d axes, which is the limit", TN_MAX_DIMS);
        }
        tn_status status = parse_extent(p, &stored->shape[stored->ndim++]);
        if (status) return status;
        if (take(p, ",")) continue;
        /* (3) is a number, not a tuple. */
        if (stored->ndim == 1) return expected(p, "','");
        return take(p, ")") ? TN_OK : expected(p, "',' or ')'");
    }
    return TN_OK;
}

static const struct {
    const char *key;
    tn_status (*parse)(parser *p);
} fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static tn_status parse_field(parser *p, bool *seen) {
    span key;
    if (!take_string(p, &key)) return expected(p, "a key");
    for (size_t i = 0; i < CORE_COUNT(fields); i++) {
        if (seen[i] || !equals(key, fields[i].key)) continue;
        seen[i] = true;
        return take(p, ":") ? fields[i].parse(p) : expected(p, "':'");
    }
    return io_refuse(p->place, " has a bad .npy header: the key %s is unknown or repeated",
                     excerpt(key).text);
}

tn_status io_npy_parse(io_stored *stored, const char *text, size_t length, const io_place *place) {
    parser p = {{text, text + length}, place, stored};
    bool seen[CORE_COUNT(fields)] = {false};
    if (!take(&p, "{")) return expected(&p, "'{'");
    for (bool more = true; !take(&p, "}"); more = take(&p, ",")) {
        tn_status status = more ? parse_field(&p, seen) : expected(&p, "',' or '}'");
        if (status) return status;
    }
    skip_space(&p);
    if (length_of(p.rest)) return expected(&p, "only spaces after '}'");
    for (size_t i = 0; i < CORE_COUNT(fields); i++)
        if (!seen[i])
            return io_refuse(place, " has a bad .npy header: '%s' is missing", fields[i].key);
    return TN_OK;
}

size_t io_npy_compose(char header[IO_NPY_WRITTEN_HEADER], const tn_array *x, tn_order order) {
    enum { PREAMBLE = 10, ALIGNMENT = 64, ROOM = IO_NPY_WRITTEN_HEADER };
    size_t end = PREAMBLE;
    end += (size_t)snprintf(header + end, ROOM - end,
                            "{'descr': '%c%s', 'fortran_order': %s, 'shape': (",
                            core_item_size(x->dtype) == 1 ? '|' : '<', codes[x->dtype],
                            order == TN_COLUMN_MAJOR ? "True" : "False");
    for (int axis = 0; axis < x->ndim; axis++)
        end += (size_t)snprintf(header + end, ROOM - end, "%s%" PRId64, axis ? ", " : "",
                                core_shape(x)[axis]);
    end += (size_t)snprintf(header + end, ROOM - end, "%s), }", x->ndim == 1 ? "," : "");

    size_t total = (size_t)core_round_up((int64_t)end + 1, ALIGNMENT), length = total - PREAMBLE;
    memset(header + end, ' ', total - end);
    header[total - 1] = '\n';
    const unsigned char preamble[PREAMBLE] = {0x93, 'N', 'U', 'M',           'P',
                                              'Y',  1,   0,   length & 0xff, length >> 8};
    memcpy(header, preamble, PREAMBLE);
    return total;
}
