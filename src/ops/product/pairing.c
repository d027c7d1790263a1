/* The order in which einsum multiplies its factors. Among few, every order is tried for the fewest
 * multiplications. Among more, the next pair is the one that shrinks the factors most. */
#include "ops/product/einsum.h"

#include <math.h>
#include <string.h>

enum {
    /* These have 180 orders, which take a few microseconds to search. One more has 2,700. */
    MOST_SEARCHED = 5,
    /* A pair is chosen among this many factors, which keeps the time linear in their number. */
    MOST_COMPARED = 64
};

/* The labels that at least one, two and three factors have. The output counts as three. */
typedef struct {
    ops_label_set once, twice, thrice;
} census;

double ops_points(const ops_equation *equation, ops_label_set labels) {
    double points = 1;
    while (labels) points *= (double)equation->extents[ops_take_label(&labels)];
    return points;
}

static void count_in(census *uses, ops_label_set labels) {
    uses->thrice |= uses->twice & labels;
    uses->twice |= uses->once & labels;
    uses->once |= labels;
}

static ops_label_set kept_by(const census *uses, ops_label_set a, ops_label_set b) {
    return (a ^ b) | (a & b & uses->thrice);
}

/* The fewest multiplications, or `bound` if no order takes fewer. Sets the first pair of that. */
// NOLINTNEXTLINE(misc-no-recursion): MOST_SEARCHED levels
static double search(const ops_equation *equation, const ops_label_set *sets, size_t count,
                     ops_label_set output, double bound, ops_pair *best) {
    if (count == 1) return 0;
    census uses = {.thrice = output};
    for (size_t i = 0; i < count; i++) count_in(&uses, sets[i]);
    for (size_t second = 1; second < count; second++) {
        for (size_t first = 0; first < second; first++) {
            const double cost = ops_points(equation, sets[first] | sets[second]);
            if (cost >= bound) continue;
            const ops_pair pair = {first, second, kept_by(&uses, sets[first], sets[second])};
            ops_label_set next[MOST_SEARCHED];
            memcpy(next, sets, count * sizeof *sets);
            next[first] = pair.kept;
            next[second] = next[count - 1];
            const double rest =
                search(equation, next, count - 1, output, bound - cost, &(ops_pair){0});
            if (rest >= bound - cost) continue;
            bound = cost + rest;
            *best = pair;
        }
    }
    return bound;
}

ops_pair ops_choose_pair(const ops_equation *equation, const ops_factor *factors, size_t count,
                         ops_label_set output) {
    census uses = {.thrice = output};
    ops_label_set sets[MOST_COMPARED] = {factors[0].labels, factors[1].labels};
    for (size_t i = 0; i < count; i++) {
        count_in(&uses, factors[i].labels);
        if (i < MOST_COMPARED) sets[i] = factors[i].labels;
    }
    ops_pair best = {0, 1, kept_by(&uses, sets[0], sets[1])};
    if (count <= MOST_SEARCHED) {
        if (count > 2) search(equation, sets, count, output, INFINITY, &best);
        return best;
    }
    double least_growth = INFINITY, least_cost = INFINITY;
    for (size_t second = 1; second < count && second < MOST_COMPARED; second++) {
        for (size_t first = 0; first < second; first++) {
            const ops_label_set a = sets[first], b = sets[second], kept = kept_by(&uses, a, b);
            const double cost = ops_points(equation, a | b);
            const double growth =
                ops_points(equation, kept) - ops_points(equation, a) - ops_points(equation, b);
            if (!(growth < least_growth || (growth == least_growth && cost < least_cost))) continue;
            best = (ops_pair){first, second, kept};
            least_growth = growth;
            least_cost = cost;
        }
    }
    return best;
}
