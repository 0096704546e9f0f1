"""Samples as histograms: everything fitted or tested depends on a sample only through these."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from izidpy.counts.arrays import Floats, Indices, offsets_of


class Summary(NamedTuple):
    """Sums over each sample, from which a search takes its scale and its starts."""

    size: Floats
    positives: Floats
    ones: Floats
    total: Floats
    pairs: Floats  # the sum of k(k - 1)
    largest: Floats
    exposure: Floats  # its mean


@dataclass(frozen=True, eq=False)
class Histograms:
    """A batch of samples of `size` observations each.

    A stratum holds the observations that share a distribution: a whole sample or, with an
    `exposure`, a single observation. Stratum i has the bins `starts[i]` to `starts[i + 1]`, in
    ascending order. Its first bin is always the value 0, with or without weight.
    """

    size: int
    starts: Indices
    values: Floats
    weights: Floats
    exposure: Floats | None = None

    @classmethod
    def tally(
        cls, counts: NDArray[np.int64], samples: Indices | None, sample_count: int, size: int
    ) -> "Histograms":
        """Tally counts, each in the sample that `samples` gives. Zeros may be left out."""
        span = int(counts.max(initial=0)) + 1
        distinct = None
        if span * sample_count >= 2**62:  # rank the values, so that the keys below fit
            distinct = np.union1d(counts, [0])
            counts, span = np.searchsorted(distinct, counts), distinct.size
        keys = counts if samples is None else samples * span + counts
        zero_keys = np.arange(sample_count) * span
        if span * sample_count <= 4 * keys.size + 1024:
            frequency = np.bincount(keys, minlength=span * sample_count)
            frequency[zero_keys] = 1
            keys = frequency.nonzero()[0]
            frequency = frequency[keys]
        else:
            keys, frequency = np.unique(np.concatenate([keys, zero_keys]), return_counts=True)
        values = keys % span
        starts = np.concatenate([(values == 0).nonzero()[0], [keys.size]])
        frequency[starts[:-1]] = 0
        frequency[starts[:-1]] = size - np.add.reduceat(frequency, starts[:-1])
        values = values if distinct is None else distinct[values]
        return cls(size, starts, values.astype(float), frequency.astype(float))

    @classmethod
    def exposed(cls, counts: NDArray[Any], exposure: Floats) -> "Histograms":
        """From samples × observations, where each observation has its own exposure."""
        flat = counts.ravel()
        positive = flat > 0
        starts = offsets_of(positive + 1)
        values, weights = np.zeros(starts[-1]), np.zeros(starts[-1])
        values[starts[1:] - 1] = flat
        weights[starts[1:] - 1] = 1
        return cls(exposure.size, starts, values, weights, exposure)

    @classmethod
    def of(cls, counts: NDArray[np.int64], exposure: Floats | None = None) -> "Histograms":
        """A batch of one sample."""
        if exposure is None:
            return cls.tally(counts, None, 1, counts.size)
        return cls.exposed(counts, exposure)

    @classmethod
    def join(cls, batches: "list[Histograms]") -> "Histograms":
        return cls(
            batches[0].size,
            offsets_of(np.concatenate([batch.lengths for batch in batches])),
            np.concatenate([batch.values for batch in batches]),
            np.concatenate([batch.weights for batch in batches]),
            batches[0].exposure,
        )

    @property
    def strata_per_sample(self) -> int:
        return 1 if self.exposure is None else self.size

    def __len__(self) -> int:
        return (self.starts.size - 1) // self.strata_per_sample

    @cached_property
    def lengths(self) -> Indices:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def zeros(self) -> Floats:
        """The number of zeros in each stratum."""
        return self.weights[self.starts[:-1]]

    @cached_property
    def positives(self) -> Floats:
        """The number of other values in each stratum."""
        return self.size // self.strata_per_sample - self.zeros

    def strata_of(self, rows: Indices) -> Indices:
        if self.exposure is None:
            return rows
        return (rows[:, None] * self.size + np.arange(self.size)).ravel()

    def per_sample(self, per_stratum: Floats) -> Floats:
        """Add up the strata of each sample, along the last axis."""
        if self.exposure is None:
            return per_stratum
        total: Floats = per_stratum.reshape(*per_stratum.shape[:-1], -1, self.size).sum(axis=-1)
        return total

    def take(self, rows: Indices) -> "Histograms":
        strata = self.strata_of(rows)
        lengths = self.lengths[strata]
        starts = offsets_of(lengths)
        bins = np.arange(starts[-1]) + (self.starts[strata] - starts[:-1]).repeat(lengths)
        return Histograms(self.size, starts, self.values[bins], self.weights[bins], self.exposure)

    def resample(self, count: int, rng: np.random.Generator) -> "Histograms":
        """Resamples with replacement of a single sample that has no exposure."""
        weights = rng.multinomial(self.size, self.weights / self.size, size=count)
        kept = (weights > 0) | (self.values == 0)
        values = np.broadcast_to(self.values, kept.shape)[kept]
        return Histograms(self.size, offsets_of(kept.sum(axis=1)), values, weights[kept] * 1.0)

    @cached_property
    def _sums(self) -> Floats:
        first = self.starts[: -1 : self.strata_per_sample]
        amounts = self.values * self.weights
        sums = np.empty((len(Summary._fields), first.size))
        sums[0] = self.size
        sums[1] = self.per_sample(self.positives)
        sums[2] = np.add.reduceat(self.weights * (self.values == 1), first)
        sums[3] = np.add.reduceat(amounts, first)
        sums[4] = np.add.reduceat(amounts * (self.values - 1), first)
        sums[5] = np.maximum.reduceat(self.values, first)
        sums[6] = 1 if self.exposure is None else self.exposure.mean()
        return sums

    @property
    def replicate_bins(self) -> Floats:
        """For each sample, about how many bins to allow for one that is simulated from its fit.

        A poor fit to a few large values spreads over many more, so this is never below a sixteenth
        of the most that there can well be.
        """
        own = self.per_sample(self.lengths.astype(float))
        return np.maximum(own, np.minimum(self.size, 3 * self.summary().largest) / 16)

    def summary(self, rows: Indices | None = None) -> Summary:
        return self._summary if rows is None else Summary._make(self._sums.take(rows, axis=1))

    @cached_property
    def _summary(self) -> Summary:
        return Summary._make(self._sums)
