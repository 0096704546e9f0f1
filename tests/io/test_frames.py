"""Plain tables of labels and numbers, and the commands' options."""

import os
import threading

import click
import pandas as pd
import pytest
from click.testing import CliRunner

from izidpy import InputError
from izidpy.cli import options
from izidpy.cli.density import density
from izidpy.io import read_exposure, read_frame

CLEAN = "id,site,depth,score,ill\n1,Zürich,1200,0.5,TRUE\n2,None,NA,1.25,FALSE\n3,,30,2,\n"
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = pd.DataFrame(
    {
        "id": pd.array(["1", "2", "3"], dtype="string"),
        "site": pd.array(["Zürich", "None", None], dtype="string"),
        "depth": pd.array([1200, None, 30], dtype="Int64"),
        "score": [0.5, 1.25, 2],
        "ill": pd.array([True, False, None], dtype="boolean"),
    }
)


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Cohort 2,,,,\n,,,,\n" + CLEAN.replace(",", " , ") + "\nSource: a survey\n",
        f"{HEADER}\n,,reads,points,\n{BODY}",
        CLEAN + "Total,,1230,3.75,\n",
    ],
    ids=range(6),
)
def test_types_and_missing_cells(saved, contents):
    pd.testing.assert_frame_equal(read_frame(saved(contents)), EXPECTED)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("code,n\n007,1\n7,2\n", {"code": ["007", "7"], "n": [1, 2]}),
        ("icd,n\n250.0,1\n250.00,2\n", {"icd": ["250.0", "250.00"], "n": [1, 2]}),
        ("card,n\n12345678901234567890,1\n", {"card": ["12345678901234567890"], "n": [1]}),
        ("city\nNew York\nSan Jose\nParis\n", {"city": ["New York", "San Jose", "Paris"]}),
        ("city\nNew York\nSan Jose\n", {"city": ["New York", "San Jose"]}),
        ("Survey\nsex,site\nF,gut\nF,gut\n", {"sex": ["F", "F"], "site": ["gut", "gut"]}),
        ("sex site\nF gut\nM skin\n", {"sex": ["F", "M"], "site": ["gut", "skin"]}),
        (
            "rating,n\nGood,1\nPoor,2\nAverage,4\n",
            {"rating": ["Good", "Poor", "Average"], "n": [1, 2, 4]},
        ),
        ('a,b\n"12,000",1\n"1,234,567",2\n', {"a": [12_000, 1_234_567], "b": [1, 2]}),
        ("a;b\n12.000;1\n1.234,5;2\n", {"a": [12_000, 1234.5], "b": [1, 2]}),
        ("a,b\n1.234,1\n3,2\n", {"a": [1.234, 3], "b": [1, 2]}),
        ("role,n\npatient,3\nnurse,1\n", {"role": ["patient", "nurse"], "n": [3, 1]}),
        ("# cigs,sex\n3,F\n", {"cigs": [3], "sex": ["F"]}),
        ("1,2\n0,1\n", {"1": [0], "2": [1]}),
        (
            "#SampleID\tsite\n#q2:types\tcategorical\n1\tgut\n",
            {"#SampleID": ["1"], "site": ["gut"]},
        ),
    ],
)
def test_labels_are_not_lost(saved, text, expected):
    assert read_frame(saved(text)).to_dict("list") == expected


def test_row_names_become_the_index(saved):
    for text in ('"","a"\n"01",1\n"02",0\n', '"a"\n"01" 1\n"02" 0\n'):
        assert read_frame(saved(text)).to_dict() == {"a": {"01": 1, "02": 0}}


def test_an_empty_row_is_a_person_only_where_any_answer_may_be_empty(saved):
    assert read_frame(saved("a,b\n1,\n,\n,0\n1,1\n,\n"))["a"].tolist() == [1, pd.NA, pd.NA, 1]
    frame = read_frame(saved("id,b\np,\n,\nq,0\n,\n"))
    assert frame["id"].tolist() == ["p", "q"]
    assert frame.attrs["set_aside"] == ("Skipped 1 empty row within the table",)


def test_options(saved):
    frame = read_frame(saved("k,a,b\n1.10,5,x\n"), id_column="K", ignore=["b"], as_text=True)
    assert frame.to_dict() == {"a": {"1.10": "5"}}
    assert read_frame(saved("a;b\n950;1\n1.200;2\n"), thousands=".")["a"].tolist() == [950, 1200]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,a\n1,2\n", "duplicate column names: 'a'"),
        ("s1,1000\ns2,2000\n", "looks like data"),
        ("a,,b\n1,2,3\n", "column 2 has no name"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8\n", "line 4.*2 cells"),
        ("a;b\n950;1\n1.200;2\n", "column 'a' is 1.200.*--thousands"),
        ("a;b\n1;1\n1.000;2\n", "column 'a' is 1.000.*--thousands"),
        ('{"rows": []}', "not a plain table"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_frame(saved(text))


def test_commands_say_what_was_read_and_set_aside(saved):
    @click.command()
    @click.argument("path")
    @options.count_table_options
    def counts(path, **reading):
        click.echo(options.load_counts(path, **reading).counts.tolist())

    @click.command()
    @click.argument("path")
    @options.frame_options
    def frame(path, **reading):
        click.echo([*options.load_frame(path, **reading)])

    path = str(saved("My run\nid,a,b,pH\ns,1,2,6.5\n"))
    result = CliRunner().invoke(counts, [path, "--features", "Columns", "--ignore", "pH"])
    assert result.stdout == "[[1, 2]]\n"
    assert "Read 2 features (the file's columns) in 1 sample" in result.stderr
    assert "Set aside column: 'pH'" in result.stderr
    result = CliRunner().invoke(frame, [path, "--id-column", "id"])
    assert result.stdout == "['a', 'b', 'pH']\n"
    assert result.stderr == "Set aside title line: 'My run'\n"


def test_a_decimal_comma_in_every_row_is_not_the_delimiter(tmp_path):
    path = tmp_path / "depths.csv"
    path.write_text(";site;depth\n" + "".join(f"s{i};arm;{i},5\n" for i in range(40)))
    assert list(read_frame(path)["depth"]) == [i + 0.5 for i in range(40)]


@pytest.mark.parametrize(
    "text",
    [
        "kit,n\n2,950\n1.10,1200\n",
        'n,sample\n950,2\n"1 200",1.10\n',
        '"","x"\n"2",950\n"1.10",1200\n',
        '"","sample","depth"\n"1","2",950\n"2","1.10",1200\n',
        "subject_id,sample_id,lib.size\n1,2,950\n2,1.10,1200\n",
    ],
)
def test_depths_belong_to_the_samples_names(saved, text):
    assert read_exposure(saved(text)).to_dict() == {"2": 950, "1.10": 1200}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("is_command", [False, True])
def test_depths_and_weights_come_through_a_pipe(tmp_path, is_command):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["kit,n\na,1.2e3\nb,5\n"], daemon=True).start()
    if is_command:
        result = CliRunner().invoke(density, [str(pipe), "--weight", "N", "--method", "tree"])
        assert result.stdout.startswith("1,205 observations")
    else:
        assert read_exposure(pipe).to_dict() == {"a": 1200, "b": 5}


def test_an_option_of_the_command_alone_is_spelt_as_typed(saved):
    result = CliRunner().invoke(density, [str(saved(CLEAN)), "--weight", "typo"])
    assert "With --weight, choose" in str(result.exception)
