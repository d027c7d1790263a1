/* Every kernel gives the CPU's results. This is the workload for Oclgrind and NVRTC too.
 * TOUR_DTYPES=all takes every dtype at every stop, and TOUR_SIDE sets the large side. */
#include "support/support.h"
#include "tour.h"

#include <stdlib.h>

static void visit(const tour_stop *stop, tn_dtype usual, int64_t side) {
    FOR_EACH_DTYPE (dtype, stop->kinds) {
        if (dtype != usual && !getenv("TOUR_DTYPES")) continue;
        test_case("%s, %s, side %d", stop->name, tn_dtype_name(dtype), (int)side);
        assert_same_bits(keep(tour_run(stop, test_device, dtype, side)),
                         keep(tour_run(stop, tn_cpu(), dtype, side)));
        test_clear();
    }
}

GPU_TEST(small_jobs_give_the_results_of_the_cpu) {
    for (const tour_stop *stop = tour_stops; stop->name; stop++)
        visit(stop, stop->small, TOUR_SMALL);
}

GPU_TEST(large_jobs_give_the_results_of_the_cpu) {
    const char *given = getenv("TOUR_SIDE");
    const int64_t side = given ? strtol(given, NULL, 10) : TOUR_LARGE;
    for (const tour_stop *stop = tour_stops; stop->name; stop++) visit(stop, stop->large, side);
}
