/* A top plan that wants the middle of each row. */
#ifndef TENON_PLAN_MIDDLE_H
#define TENON_PLAN_MIDDLE_H

/* As a plan_top's `kept`. Its sort is ascending, has no indices, and has whole rows of values, so
 * running that will do. But only a row's middle one or two need equal the sort's, and its last need
 * only be NaN exactly if the sort's is. */
enum { PLAN_MIDDLE = 0 };

#endif
