/* Random histograms, at a cost that follows their number of bins and not their values.
 *
 * The support is cut into slots: single values where draws are dense, panels elsewhere. One
 * binomial draw for each slot shares out the sample, and rejection places a panel's share.
 */
#include <numpy/random/distributions.h>
#include <stdlib.h>

#include "counts_panels.h"

#define REACH 0.5
#define NEGLIGIBLE 1e-14
#define MOST_SINGLE_SLOTS 262144

typedef struct {
    double first, width;
    double mass;            /* then, once the table is whole, its share of what is left */
    double highest, lowest; /* f at the two ends */
} slot;

typedef struct {
    slot *slots;
    size_t count, capacity;
} slot_table;

static int
append(slot_table *table, slot next)
{
    if (table->count == table->capacity) {
        const size_t capacity = table->capacity ? 2 * table->capacity : 256;
        slot *slots = realloc(table->slots, capacity * sizeof *slots);
        if (slots == NULL) {
            return -1;
        }
        table->slots = slots;
        table->capacity = capacity;
    }
    table->slots[table->count++] = next;
    return 0;
}

/* Appends the slots of one descent, in ascending order of value. */
static int
append_descent(const curve *c, descent walk, double sample_size, slot_table *table)
{
    size_t first = table->count;
    double height = walk.length > 0 ? height_at(c, walk.start) : 0;
    while (walk.length > 0 && mass_ahead(&walk, height) > NEGLIGIBLE) {
        slot next = { walk.start, 1, height, height, height };
        const double width = height * sample_size < 1 ? panel_width(c, &walk, REACH) : 1;
        double last = walk.start;
        if (width >= 4) {
            last += walk.step * (width - 1);
            next.first = fmin(walk.start, last);
            next.width = width;
            next.mass = panel_sum(c, &walk, width, &next.lowest);
            next.lowest = height_at(c, last);
        }
        if (append(table, next) != 0) {
            return -1;
        }
        height = next.lowest * step_ratio(c, last, walk.step);
        advance(&walk, next.width);
    }
    for (size_t end = table->count; walk.step < 0 && first + 1 < end; first++, end--) {
        const slot swapped = table->slots[first];
        table->slots[first] = table->slots[end - 1];
        table->slots[end - 1] = swapped;
    }
    return 0;
}

static int
build_table(const curve *c, double sample_size, double ceiling, slot_table *table)
{
    descent pieces[2];
    split_at_turn(c, 1, ceiling, pieces);
    table->count = 0;
    for (int i = 0; i < 2; i++) {
        if (append_descent(c, pieces[i], fmin(sample_size, MOST_SINGLE_SLOTS), table) != 0) {
            return -1;
        }
    }
    double missing = 1, left = 0;
    for (size_t i = 0; i < table->count; i++) {
        missing -= table->slots[i].mass;
    }
    /* Anything less is the error of the panels, not a tail. */
    if (missing > 1e-6 && append(table, (slot) { ceiling, 1, missing, 0, 0 }) != 0) {
        return -1;
    }
    for (size_t i = table->count; i-- > 0;) {
        left += table->slots[i].mass;
        table->slots[i].mass /= left;
    }
    return 0;
}

static int
ascending(const void *left, const void *right)
{
    const double x = *(const double *) left, y = *(const double *) right;
    return (x > y) - (x < y);
}

static void
sort_values(int64_t count, double *values)
{
    if (count > 48) {
        qsort(values, (size_t) count, sizeof *values, ascending);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        const double value = values[i];
        int64_t place = i;
        for (; place > 0 && values[place - 1] > value; place--) {
            values[place] = values[place - 1];
        }
        values[place] = value;
    }
}

static double
draw_within(const curve *c, const slot *panel, bitgen_t *random)
{
    for (;;) {
        const double value = panel->first + floor(panel->width * next_double(random));
        const double level = panel->highest * next_double(random);
        /* Written so that a NaN ends the loop. */
        if (!(level > panel->lowest && level > height_at(c, value))) {
            return value;
        }
    }
}

/* Returns the number of bins filled. */
static int64_t
draw_histogram(const curve *c, const slot_table *table, int64_t size, bitgen_t *random,
    double *values, double *weights)
{
    binomial_t scratch = { 0 };
    int64_t bins = 1;
    values[0] = weights[0] = 0;
    for (size_t i = 0; i < table->count && size > 0; i++) {
        const slot *next = &table->slots[i];
        const int64_t share
            = next->mass < 1 ? random_binomial(random, next->mass, size, &scratch) : size;
        size -= share;
        if (share > 0 && next->width == 1) {
            values[bins] = next->first;
            weights[bins++] = (double) share;
            continue;
        }
        double *drawn = values + bins;
        for (int64_t j = 0; j < share; j++) {
            drawn[j] = draw_within(c, next, random);
        }
        sort_values(share, drawn);
        for (int64_t j = 0; j < share; j++) {
            if (j > 0 && drawn[j] == values[bins - 1]) {
                weights[bins - 1] += 1;
            } else {
                values[bins] = drawn[j];
                weights[bins++] = 1;
            }
        }
    }
    return bins;
}

int64_t
izid_draw_histograms(const izid_terms *terms, const double *log_scale, const int64_t *owners,
    const int64_t *sizes, int64_t first, int64_t last, double ceiling, int64_t capacity,
    void *bit_generator, int64_t *lengths, double *values, double *weights)
{
    slot_table table = { 0 };
    curve c = { 0 };
    int64_t j = first, filled = 0, tabled = -1;
    for (; j < last && filled + sizes[j] < capacity; j++) {
        if (sizes[j] > 0 && owners[j] != tabled) {
            tabled = owners[j];
            c = load_curve(terms, log_scale, tabled);
            if (build_table(&c, (double) sizes[j], ceiling, &table) != 0) {
                j = -1;
                break;
            }
        }
        lengths[j]
            = draw_histogram(&c, &table, sizes[j], bit_generator, values + filled, weights + filled);
        filled += lengths[j];
    }
    free(table.slots);
    return j;
}
