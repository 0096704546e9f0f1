/* Growing the default tree: cuts that gain more than the charge for having been chosen.
 *
 * Categories are ordered by a key. They are dropped into bins of equal width instead of being
 * sorted, and only the edges of the bins are tried as cuts. */
#include <stdlib.h>
#include <string.h>

#include "polya_math.h"
#include "polya_tree.h"
#include "polya_walk.h"
#include "simd.h"

#define MAX_BINS 64
#define FEWEST_OBSERVATIONS 8
#define MAX_EXPLORATIONS 5
#define AXIS_EXPLORATIONS 0.75

typedef struct {
    double count, base;
    int32_t size;
} bin;

typedef struct {
    int32_t variable; /* -1 for no cut */
    int32_t last_bin; /* of the lower side */
    double score, charge;
} candidate;

typedef struct {
    const polya_region *region;
    const polya_axes *axes;
    uint64_t random;
    double count;          /* in the region */
    int64_t *tally;        /* by category; all zero between uses */
    double *log_factorial; /* up to the number of categories */
    int32_t *listed;
    /* The variable in hand, by position in the region: */
    int32_t variable, size;
    const int32_t *categories;
    double base_sum, *counts, *base;
    float *keys;
    uint8_t *bin_of, *best_bin_of;
    bin bins[MAX_BINS];
    candidate best;
} grower;

static void take_variable(grower *g, int32_t variable)
{
    const polya_region *region = g->region;
    const int32_t *codes = polya_codes(region->cells, variable), *rows = region->rows;
    const int64_t *counts = region->cells->counts;
    int64_t *restrict tally = g->tally + region->space->offsets[variable];
    for (int32_t i = region->row_span.low; i < region->row_span.high; i++) {
        tally[codes[rows[i]]] += counts[rows[i]];
    }
    g->variable = variable;
    g->size = polya_length(region->spans[variable]);
    g->categories = region->categories + region->spans[variable].low;
    double sum = 0;
    for (int32_t i = 0; i < g->size; i++) {
        const int32_t category = g->categories[i];
        g->counts[i] = (double) g->tally[category];
        g->tally[category] = 0;
        sum += g->base[i] = region->space->base[category];
    }
    g->base_sum = sum;
}

/* Rises like the logarithm, to which it is close up to shift and scale: a float's own bits. */
static inline float rough_log(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (float) (bits - 0x3f800000);
}

static void key_by_excess(grower *g)
{
    const double scale = g->count / g->base_sum;
    for (int32_t i = 0; i < g->size; i++) {
        g->keys[i] = rough_log((float) (g->counts[i] + 1) / (float) (scale * g->base[i] + 1));
    }
}

static void key_by_base(grower *g)
{
    for (int32_t i = 0; i < g->size; i++) {
        g->keys[i] = rough_log((float) g->base[i]);
    }
}

static void key_by_direction(grower *g, const float *direction)
{
    for (int32_t i = 0; i < g->size; i++) {
        const float *scores = g->axes->scores + (size_t) g->categories[i] * POLYA_MAX_AXES;
        float sums[4] = {0};
#pragma omp simd
        for (int k = 0; k < 4; k++) {
            sums[k] = (scores[k] * direction[k] + scores[k + 4] * direction[k + 4])
                + (scores[k + 8] * direction[k + 8] + scores[k + 12] * direction[k + 12]);
        }
        g->keys[i] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
}

/* The direction along the axes in which the counts depart from the base measure. */
static void key_by_smoothed_excess(grower *g)
{
    const double per_count = 1 / g->count, per_base = 1 / g->base_sum;
    float direction[POLYA_MAX_AXES] = {0};
    for (int32_t i = 0; i < g->size; i++) {
        const float *scores = g->axes->scores + (size_t) g->categories[i] * POLYA_MAX_AXES;
        const float excess = (float) (g->counts[i] * per_count - g->base[i] * per_base);
#pragma omp simd
        for (int k = 0; k < POLYA_MAX_AXES; k++) {
            direction[k] += excess * scores[k];
        }
    }
    key_by_direction(g, direction);
}

static void key_by_random_direction(grower *g)
{
    float direction[POLYA_MAX_AXES] = {0};
    for (int32_t k = 0; k < g->axes->n_axes[g->variable]; k++) {
        direction[k] = (float) (polya_uniform(&g->random) - polya_uniform(&g->random));
    }
    key_by_direction(g, direction);
}

/* Fill the bins and return their number, or 0 if the keys are all alike. */
static int32_t fill_bins(grower *g)
{
    const float *keys = g->keys;
    const int32_t size = g->size;
    float low = keys[0], high = keys[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int32_t i = 1; i < size; i++) {
        low = keys[i] < low ? keys[i] : low;
        high = keys[i] > high ? keys[i] : high;
    }
    if (!(high - low > 1e-30f)) {
        return 0;
    }
    const int32_t n_bins = size < MAX_BINS / 2 ? 2 * size : MAX_BINS;
    const float scale = ((float) n_bins - 0.5f) / (high - low);
    uint8_t *restrict bin_of = g->bin_of;
    for (int32_t i = 0; i < size; i++) {
        bin_of[i] = (uint8_t) (int32_t) ((keys[i] - low) * scale);
    }
    memset(g->bins, 0, (size_t) n_bins * sizeof *g->bins);
    for (int32_t i = 0; i < size; i++) {
        bin *into = &g->bins[bin_of[i]];
        into->count += g->counts[i];
        into->base += g->base[i];
        into->size++;
    }
    return n_bins;
}

/* For the place of a cut, and for its subset, though no more than `freedom` for that. */
static double charge_for(const grower *g, int32_t lower_size, double freedom)
{
    const double *log_factorial = g->log_factorial;
    const double subset
        = log_factorial[g->size] - log_factorial[lower_size] - log_factorial[g->size - lower_size];
    return log_factorial[g->size - 1] - log_factorial[g->size - 2]
        + (subset < freedom ? subset : freedom);
}

static void keep_bins(grower *g)
{
    uint8_t *kept = g->bin_of;
    g->bin_of = g->best_bin_of;
    g->best_bin_of = kept;
}

static double log_ratio_term(double observed, double expected)
{
    return observed > 0 ? observed * log(observed / expected) : 0;
}

/* Update the best cut with those along the keys, by log-likelihood gain less charge. */
static void try_charged_cuts(grower *g, double freedom)
{
    const int32_t n_bins = fill_bins(g);
    const double n = g->count, scale = n / g->base_sum, to_beat = g->best.score;
    bin lower = {0, 0, 0};
    for (int32_t b = 0; b < n_bins - 1; b++) {
        lower.count += g->bins[b].count;
        lower.base += g->bins[b].base;
        lower.size += g->bins[b].size;
        const double expected = scale * lower.base, excess = lower.count - expected;
        const double charge = charge_for(g, lower.size, freedom);
        /* Pearson's statistic bounds the gain, and spares nearly all of the logarithms. */
        if (excess * excess * n <= (g->best.score + charge) * expected * (n - expected)
            || g->bins[b].size == 0 || expected >= n) {
            continue;
        }
        const double score = log_ratio_term(lower.count, expected)
            + log_ratio_term(n - lower.count, n - expected) - charge;
        if (score > g->best.score) {
            g->best = (candidate) {g->variable, b, score, charge};
        }
    }
    if (g->best.score > to_beat) {
        keep_bins(g);
    }
}

/* Cut where the keys, weighted by the base measure, vary least within the sides. */
static void cut_between_clusters(grower *g, double freedom)
{
    const int32_t n_bins = fill_bins(g);
    double moment = 0, lower_moment = 0, lower_base = 0;
    int32_t lower_size = 0;
    for (int32_t b = 0; b < n_bins; b++) {
        moment += b * g->bins[b].base;
    }
    for (int32_t b = 0; b < n_bins - 1; b++) {
        lower_moment += b * g->bins[b].base;
        lower_base += g->bins[b].base;
        lower_size += g->bins[b].size;
        const double share = lower_base / g->base_sum, excess = lower_moment - share * moment;
        const double between = share < 1 ? excess * excess / (share * (1 - share)) : 0;
        if (between > g->best.score) {
            g->best = (candidate) {g->variable, b, between, charge_for(g, lower_size, freedom)};
        }
    }
    if (g->best.variable >= 0) {
        keep_bins(g);
    }
}

static void find_charged_cut(grower *g)
{
    for (int32_t v = 0; v < g->region->space->n_variables; v++) {
        if (polya_length(g->region->spans[v]) > 1) {
            take_variable(g, v);
            key_by_excess(g);
            try_charged_cuts(g, INFINITY);
            if (g->axes->n_axes[v] > 0 && g->size > 2) {
                key_by_smoothed_excess(g);
                try_charged_cuts(g, g->axes->n_axes[v]);
            }
        }
    }
}

/* Dependence under flat marginals shows only after a cut that gains nothing itself. */
static void find_exploratory_cut(grower *g)
{
    const int32_t n_variables = g->region->space->n_variables;
    const int32_t first = (int32_t) (polya_uniform(&g->random) * n_variables);
    for (int32_t i = 0; i < n_variables && g->best.variable < 0; i++) {
        const int32_t v = (first + i) % n_variables;
        if (polya_length(g->region->spans[v]) < 2) {
            continue;
        }
        take_variable(g, v);
        if (g->axes->n_axes[v] > 0 && polya_uniform(&g->random) < AXIS_EXPLORATIONS) {
            key_by_random_direction(g);
            cut_between_clusters(g, g->axes->n_axes[v]);
        } else {
            key_by_base(g);
            cut_between_clusters(g, 0);
        }
    }
}

/* Add the best cut to the tree, listing its smaller side. */
static int add_cut(grower *g, polya_tree *tree, int32_t node)
{
    const polya_span span = g->region->spans[g->best.variable];
    const int32_t *categories = g->region->categories + span.low, size = polya_length(span);
    int32_t n_lower = 0, n_listed = 0;
    for (int32_t i = 0; i < size; i++) {
        n_lower += g->best_bin_of[i] <= g->best.last_bin;
    }
    const bool lists_lower = n_lower <= size / 2;
    double base[2] = {0, 0};
    for (int32_t i = 0; i < size; i++) {
        const int is_listed = (g->best_bin_of[i] <= g->best.last_bin) == lists_lower;
        const double own = g->region->space->base[categories[i]];
        base[0] += is_listed * own;
        base[1] += !is_listed * own;
        g->listed[n_listed] = categories[i];
        n_listed += is_listed;
    }
    const int error = polya_tree_cut(tree, node, g->best.variable, g->listed, n_listed);
    polya_belief *parent = &tree->beliefs[node];
    parent->charge = g->best.charge + log(g->region->space->n_variables);
    for (int side = 0; !error && side < 2; side++) {
        polya_belief *child = &tree->beliefs[tree->nodes[node].child + side];
        child->log_size = parent->log_size + log((side ? size - n_listed : n_listed) / (double) size);
        child->log_base = parent->log_base + log(base[side] / (base[0] + base[1]));
    }
    return error;
}

/* Cut the walk's node if it should be. Until the tree is weighed, a node's `stop` holds the number
 * of exploratory cuts in a row that lead to it. */
static int grow_node(grower *g, polya_tree *tree, int32_t node)
{
    const polya_region *region = g->region;
    int64_t count = 0;
    for (int32_t i = region->row_span.low; i < region->row_span.high; i++) {
        count += region->cells->counts[region->rows[i]];
    }
    if (count < FEWEST_OBSERVATIONS) {
        return 0;
    }
    g->count = (double) count;
    g->best = (candidate) {-1, 0, 0, 0};
    find_charged_cut(g);
    const double explorations = g->best.variable < 0 ? tree->beliefs[node].stop + 1 : 0;
    if (explorations > 0 && explorations <= MAX_EXPLORATIONS) {
        find_exploratory_cut(g);
    }
    if (g->best.variable < 0) {
        return 0;
    }
    const int error = add_cut(g, tree, node);
    for (int side = 0; !error && side < 2; side++) {
        tree->beliefs[tree->nodes[node].child + side].stop = explorations;
    }
    return error;
}

int polya_grow(const polya_space *space, const polya_cells *cells, const polya_axes *axes,
    uint64_t seed, const volatile int32_t *cancel, polya_tree *tree)
{
    const size_t n_categories = (size_t) space->offsets[space->n_variables];
    polya_walk walk;
    grower g = {.region = &walk.region, .axes = axes, .random = seed};
    int error = polya_tree_start(tree);
    g.tally = polya_allocate(n_categories, sizeof *g.tally, &error);
    g.log_factorial = polya_allocate(n_categories + 1, sizeof *g.log_factorial, &error);
    g.listed = polya_allocate(n_categories, sizeof *g.listed, &error);
    g.counts = polya_allocate(n_categories, sizeof *g.counts, &error);
    g.base = polya_allocate(n_categories, sizeof *g.base, &error);
    g.keys = polya_allocate(n_categories, sizeof *g.keys, &error);
    g.bin_of = polya_allocate(n_categories, sizeof *g.bin_of, &error);
    g.best_bin_of = polya_allocate(n_categories, sizeof *g.best_bin_of, &error);
    if (error) {
        goto out;
    }
    for (size_t n = 2; n <= n_categories; n++) {
        g.log_factorial[n] = g.log_factorial[n - 1] + log((double) n);
    }
    for (int32_t v = 0; v < space->n_variables; v++) {
        tree->beliefs[0].log_size += log(space->offsets[v + 1] - space->offsets[v]);
    }
    polya_walk_start(&walk, space, tree, cells, true);
    for (; walk.node >= 0; polya_walk_next(&walk, true)) {
        walk.error = *cancel ? POLYA_ERROR_CANCELLED : grow_node(&g, tree, walk.node);
    }
    error = polya_walk_finish(&walk);
out:
    free(g.tally);
    free(g.log_factorial);
    free(g.listed);
    free(g.counts);
    free(g.base);
    free(g.keys);
    free(g.bin_of);
    free(g.best_bin_of);
    return error;
}
