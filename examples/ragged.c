/* Shopping baskets of different sizes, without padding: what each basket costs, and what each
 * product has earned. It runs on every device, and checks itself. */
#include <tenon.h>

#include <stdio.h>

enum { PRODUCTS = 4, BASKETS = 3 };

static const float prices[PRODUCTS] = {2, 0.5F, 10, 4};
/* The products in the baskets, one basket after another. The second is empty. */
static const int32_t bought[] = {0, 1, 1, 3, 0, 2, 0};
static const int32_t sizes[BASKETS] = {3, 0, 4};

#define KEEP(array) tn_defer(scope, array)

static bool shows(const char *title, const tn_array *x, size_t count, const float *expected) {
    float found[PRODUCTS];
    if (tn_to_host(found, sizeof found, x, TN_ROW_MAJOR)) return false;
    bool right = true;
    printf("  %s:", title);
    for (size_t i = 0; i < count; i++) {
        printf(" %g", found[i]);
        right = right && found[i] == expected[i];
    }
    printf("\n");
    return right;
}

static bool run(tn_device *device) {
    tn_scope *scope = tn_scope_new();
    const tn_array *price =
        KEEP(tn_from_host(prices, TN_DIMS(PRODUCTS), TN_FLOAT32, TN_ROW_MAJOR, device));
    const tn_array *items = KEEP(tn_from_host(bought, TN_DIMS(7), TN_INT32, TN_ROW_MAJOR, device));
    tn_segments *baskets = tn_segments_new(
        KEEP(tn_from_host(sizes, TN_DIMS(BASKETS), TN_INT32, TN_ROW_MAJOR, tn_cpu())), device);

    /* A fold gives a row for each basket. */
    const tn_array *costs = KEEP(tn_take(price, items, 0));
    const tn_array *bills = KEEP(tn_segments_sum(baskets, costs, TN_DEFAULT_DTYPE));

    /* A basket that costs more than 10 is half price. Expanding takes its rate to its items. */
    const tn_array *is_large = KEEP(tn_greater(bills, KEEP(tn_scalar(10))));
    const tn_array *halved = KEEP(tn_segments_expand(baskets, is_large));
    const tn_array *paid =
        KEEP(tn_where(halved, KEEP(tn_multiply(costs, KEEP(tn_scalar(0.5)))), costs));

    /* A scatter adds up by product, in whatever order they come. A failure anywhere above has left
     * a NULL, and so shows here. */
    tn_array *earned = KEEP(tn_zeros(TN_DIMS(PRODUCTS), TN_FLOAT32, device));
    const bool right = tn_scatter_reduce_into(earned, items, paid, TN_COMBINE_SUM, 0) == TN_OK &&
                       shows("bills", bills, BASKETS, (float[]){3, 0, 18}) &&
                       shows("earned", earned, PRODUCTS, (float[]){4, 1, 5, 2});
    tn_segments_release(baskets);
    tn_scope_release(scope);
    return right;
}

int main(void) {
    bool right = true;
    for (size_t index = 0; right && index < tn_device_count(); index++) {
        printf("%s\n", tn_device_name(tn_device_at(index)));
        right = run(tn_device_at(index));
    }
    if (!right) fprintf(stderr, "%s\n", tn_error_code() ? tn_error_message() : "wrong result");
    return !right;
}
