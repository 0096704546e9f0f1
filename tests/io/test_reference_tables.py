"""Files that real pipelines wrote."""

import json

import pytest
from scipy import sparse

from izidpy import InputError, read_counts


def test_every_table_gives_its_recorded_contents(reference_data):
    folder = reference_data / "tables"
    cases = json.loads((folder / "expected.json").read_text())
    assert {case["file"].rstrip("/") for case in cases} == {
        path.name for path in folder.iterdir() if path.name != "expected.json"
    }
    for case in cases:
        path, labels = folder / case["file"], case.get("per_label", {})
        if case["expect"] != "load":
            cause = "several labels" if labels else "Relative abundances"
            with pytest.raises(InputError, match=cause):
                read_counts(path)
            if not labels:
                continue
        for label, expected in labels.items():
            table = read_counts(path, label=label)
            assert table.shape == (expected["n_samples"], expected["n_features"])
            assert table.counts.sum() == expected["total_count"]
        table = read_counts(path, label=next(iter(labels), None))
        counts = table.counts.toarray() if sparse.issparse(table.counts) else table.counts
        found = {
            "feature_axis": table.feature_axis,
            "n_samples": len(table.samples),
            "n_features": len(table.features),
            "total_count": counts.sum(),
            "n_nonzero": (counts > 0).sum(),
            "max_count": counts.max(),
            "all_zero_features": (~counts.any(axis=0)).sum(),
            "features_without_zeros": counts.all(axis=0).sum(),
            "first_feature": table.features[0],
            "first_feature_total": counts[:, 0].sum(),
            "first_sample": table.samples[0],
            "first_sample_total": counts[0].sum(),
        }
        case["feature_axis"] = case["feature_axis"].split()[0]
        case["first_sample"] = case["first_sample"] or path.stem
        assert found == {key: case[key] for key in found}, case["file"]
        for name in case.get("summary_rows_to_drop", ()):
            assert name in " ".join(table.set_aside)


def test_orientation_hard_case(reference_data, saved):
    cases = json.loads((reference_data / "hard_cases.json").read_text())["cases"]
    (case,) = (case for case in cases if case["id"] == "table_orientation")
    table = read_counts(saved(case["input"]["text"]))
    assert table.feature_axis == case["expected"]["feature_axis"]
    assert table.counts.mean(axis=0).tolist() == case["expected"]["poisson_lambda"]
