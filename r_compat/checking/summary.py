"""A table of comparisons, in a few lines of text."""

import pandas as pd

from r_compat.checking.fits import VERDICTS

_MOST_SHOWN = 20


def mismatches(table: pd.DataFrame) -> str:
    """The first mismatches with their reasons, or nothing if there are none."""
    wrong = table.loc[table["verdict"] == "mismatch"]
    if wrong.empty:
        return ""
    shown = wrong[["feature", "check", "model", "package", "note"]].head(_MOST_SHOWN)
    heading = f"A mismatch with R in {len(wrong):,} of {len(table):,} comparisons:"
    return f"{heading}\n{shown.to_string(index=False)}"


def summary(table: pd.DataFrame) -> str:
    """The versions, the count of each verdict by check, package and model, and any mismatch."""
    keys = ["check", "package", "model"]
    flags = table[keys].assign(**{verdict: table["verdict"] == verdict for verdict in VERDICTS})
    counts = flags.groupby(keys, sort=False).sum().reset_index()
    counts = counts.sort_values(keys[:2], key=lambda names: names.str.lower(), kind="stable")
    lines = [", ".join(f"{name} {version}" for name, version in table.attrs["versions"].items())]
    if table.attrs["missing"]:
        lines.append(f"Not installed, so not compared: {', '.join(table.attrs['missing'])}")
    ending = mismatches(table) or f"No mismatch in {len(table):,} comparisons."
    return "\n".join([*lines, counts.to_string(index=False), ending])
