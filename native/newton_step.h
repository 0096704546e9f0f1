/* Many tiny bounded quadratic problems at once: the inner loop of a batched Newton search. */
#ifndef IZID_NEWTON_STEP_H
#define IZID_NEWTON_STEP_H

#include <stdint.h>

/* cffi: begin */

#define IZID_MOST_COORDINATES 4

/* For each of `count` problems, a step that raises the quadratic model given by its jet, stays
 * within its bounds, and moves no coordinate by more than its radius. The last axis of every
 * array runs over the problems. `jet` holds the value, the gradient and the Hessian.
 * `outcome` gets the model's gain, then the length of the step in its longest coordinate. */
void izid_newton_steps(int dims, int64_t count, const double *point, const double *jet,
    const double *lower, const double *upper, const double *radius, double *trial,
    double *outcome);

/* cffi: end */

#endif
