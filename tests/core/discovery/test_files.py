"""`read_table`: a file as a spreadsheet saves it gives the clean table, or a message that names the cause."""

import pytest

from sparsity_core.analysis.discovery import files, read_table

CLEAN = "sample,TP53,MYC,EGFR\n007,1.5,-2,0.25\n008,1.125,3,1e-3\n009,4,5,6\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.removeprefix("sample"),
        CLEAN.removeprefix("sample,"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Pilot of March, second run\n\n" + CLEAN,
        SEMICOLONS,
        "TP53,MYC,Sample ID,EGFR\n1.5,-2,007,0.25\n1.125,3,008,1e-3\n4,5,009,6\n",
        "Pilot;;;\n;;;\n" + SEMICOLONS + ";;;\n",
        '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    ],
)
def test_each_form_gives_the_same_table(text):
    table = read_table(text.encode())
    assert (list(table.index), list(table.columns)) == (["007", "008", "009"], ["TP53", "MYC", "EGFR"])
    assert table.to_numpy().tolist() == [[1.5, -2, 0.25], [1.125, 3, 0.001], [4, 5, 6]]


def test_a_first_column_of_measurements_or_labels_stays_a_column(tmp_path):
    (path := tmp_path / "table.csv").write_text("disease,a,a\n" + "case,1,2\ncontrol,3,4\n" * 5)
    assert list(read_table(path).columns) == ["disease", "a", "a"]
    assert list(read_table(b"dose,drug,notes\n1,None,a;b\n2,None,c;d\n")["drug"]) == ["None", "None"]
    assert read_table(b"a,b\n1,2\n3,4\n").to_numpy().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no table"),
        (CLEAN.encode("utf-16"), "not UTF-8 text"),
        (b"id;a;b\nx;1.234;5\ny;2.500;7\n", "such as 1.234, which may be thousands"),
        (CLEAN.encode() + b"010,1,2,3,4\n", "line 5"),
        (b"id;a;b\nx;1,5;1.234\ny;2,5;999\n", "decimal commas, but '1.234' in column 'b'"),
        (b"0.5,1.25,0.75\n1,2,3\n4,5,6\n", "no header"),
    ],
)
def test_other_files_are_refused_with_the_cause(content, message):
    with pytest.raises(ValueError, match=f"the file .*{message}"):
        read_table(content)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 10)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_table(CLEAN.encode())
