"""What the name of a row or column says about it."""

import re
from collections.abc import Callable, Sequence
from string import digits


def _pattern(*alternatives: str) -> re.Pattern[str]:
    """Match whole short names in any letter case; a space stands for any punctuation or none."""
    joined = "|".join(alternatives).replace(" ", r"[\W_]*")
    return re.compile(rf"(?!.{{60}})[\W_]*(?:{joined})[\W_]*", re.IGNORECASE | re.DOTALL)


_SAMPLE = "(x )?(sample|specimen|subject|patient|participant|barcode|cell|library)s?"
_FEATURE = "(x )?(otu|asv|zotu|feature|gene|transcript|taxon|taxa|tax|probe|peak|clade|entrez)s?"
_SUFFIX = "( (id|name|no|nr|number|code)s?)?"
_SAMPLE_ID = _pattern(_SAMPLE + _SUFFIX)
_IDENTIFIER = _pattern(
    _SAMPLE + _SUFFIX,
    _FEATURE + _SUFFIX,
    r"id|.*[\W_]id|.*(?-i:[a-z]I[Dd])|name|identifier|accession|seqn|entrez gene( id)?",
)
# What pandas and R call a column of row names that had no name.
_UNNAMED = _pattern("", "x|index|row|row names?|rn|unnamed 0|index level 0", r"\.\.\.1")
_TOTAL = (
    "(grand |sub |row |col |column )?(total|sum)s?( (read|count)s?)?|(row |col )?means?|average"
    "|median|library size|lib size"
)
_SUMMARY = _pattern(
    _TOTAL,
    "(?-i:__)(no feature|ambiguous.*|too low aqual|not aligned|alignment not unique)",  # HTSeq
    "no_feature|too_low_aqual|not_aligned|alignment_not_unique",  # HTSeq before 0.5.4
    "(gene |effective )?length|(ncbi )?tax(on)? id",  # in a transposed table
    "n_(unmapped|multimapping|nofeature|ambiguous)",  # STAR
)
_ANNOTATION = _pattern(
    _TOTAL,
    "taxonomy( (id|lvl))?|(consensus )?lineage|confidence|(ncbi )?tax(on)? id|tax rank",
    "domain|(super )?kingdom|phylum|class|order|family|genus|species|strain|sequence",
    "chr|chrom|chromosome( name)?|seqnames?|strand|(chrom|gene|tx) (start|end)( bp)?",
    "(gene |transcript |effective |eff |exon )?length|gc content|label|num (otu|asv)s",
    "(gene )?(id|name|symbol|type|biotype|description)|entrez( gene)?( id)?",
    r"(sample|subject|patient|otu|asv|feature|transcript) id|.*[\W_]id|unnamed 0",
)
_CHROMOSOME = _pattern("chr|chrom|chromosome( name)?|seqnames?|seqid|contig|scaffold|strand")
_START, _END = _pattern("start( position)?"), _pattern("(end|stop)( position)?")
_COORDINATE = _pattern("(start|end|stop)( position)?|pos|position|width|gc")
# Numbers that describe a sample. Any of these may also be a sample's own name.
_TRAIT = _pattern(
    "age|sex|gender|bmi|batch|group|condition|treatment|replicate|time( point)?|day|week|visit",
    "(read |sequencing )?depth|subject|patient|plate|run|lane",
)
_SEQUENCE = re.compile("[ACGTN]{30,}", re.IGNORECASE)  # longer than any cell barcode
_SAMPLE_CODE = re.compile(rf"(s|{_SAMPLE}|[sed]r[rs]|gsm)[\W_]?\d+|[ACGT]{{8,20}}(-\d+)?", re.I)
_FEATURE_CODE = re.compile(r"(z?otu|asv|denovo)[\W_]?\d+|ENS[A-Z]*[GT]\d{11}.*|[ACGTN]{30,}", re.I)


def is_identifier(name: str) -> bool:
    """Whether a column with this name holds names."""
    return _IDENTIFIER.fullmatch(name) is not None


def has_samples_in_rows(
    corner: str, columns: Sequence[str], rows: Sequence[str] = ()
) -> bool | None:
    """Whether the names show that features are in columns. `corner` heads the rows' names.

    None if only the corner says so: people write "sample" there for either axis.
    """

    def mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
        return 2 * sum(pattern.fullmatch(name) is not None for name in names[:50]) > len(names[:50])

    if mostly(_FEATURE_CODE, rows) or mostly(_SAMPLE_CODE, columns):
        return False
    if mostly(_FEATURE_CODE, columns):
        return True
    return (mostly(_SAMPLE_CODE, rows) or None) if _SAMPLE_ID.fullmatch(corner) else False


def is_unnamed(name: str) -> bool:
    """Whether this is no name, or one that software makes up for row names."""
    return _UNNAMED.fullmatch(name) is not None


def is_annotation(name: str) -> bool:
    """Whether a column with this name is never counts, even if it holds whole numbers."""
    return _ANNOTATION.fullmatch(name) is not None


def coordinate_columns(
    header: Sequence[str], first_cells: Callable[[int], Sequence[str]]
) -> list[int]:
    """The positions of genomic coordinates. Start, End and Pos may also be names of samples."""
    found = [at for at, name in enumerate(header) if _COORDINATE.fullmatch(name)]
    if not found or any(map(_CHROMOSOME.fullmatch, header)):
        return found
    starts, ends = ([at for at in found if end.fullmatch(header[at])] for end in (_START, _END))
    if not starts or not ends:
        return []
    pairs = zip(first_cells(starts[0]), first_cells(ends[0]), strict=False)
    are_ranges = all(a.isdecimal() and b.isdecimal() and 0 < int(a) <= int(b) for a, b in pairs)
    return found if are_ranges else []


def _positions(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    # None of the names looked for ends in a digit, as most feature names do.
    return [
        at for at, name in enumerate(names) if name[-1:] not in digits and pattern.fullmatch(name)
    ]


def summary_rows(names: Sequence[str]) -> list[int]:
    """The positions of totals and of the counters that aligners add."""
    return _positions(_SUMMARY, names)


def traits(features: Sequence[str]) -> list[int]:
    """The positions of names that are not features, but things known about each sample."""
    return _positions(_TRAIT, features)


def are_sequences(names: Sequence[str]) -> bool:
    """Whether the names are DNA sequences, as DADA2 names its features."""
    return bool(names) and all(map(_SEQUENCE.fullmatch, names))


def are_alike(first: str, second: str) -> bool:
    """Whether two names differ only in their numbers, as S1 and S2 do."""
    return first != second and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
