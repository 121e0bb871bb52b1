import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.formats.tables import LINE, Table, spreadsheet_text


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Table(path, ["file", "x"]).read(["x"], texts=["file"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "file,x\n007,1234.5\nNA,-2\nc,\n",
        "\ufeffFile , X \r\n007, 1234.5\r\nNA,-2\r\nc,NaN",
        "file,x\r007,1234.5\rNA,-2\rc\r",
        "sep=;\nfile;x\n007;1234,5\nNA;-2\nc;\n",
        "file;x\n007;1.234,5\nNA;\u22122\nc;#N/A\n",
        'file,x\n007,"1,234.5"\nNA,-2\nc,\n',
        'file,x\n"007","1234,5"\n"NA","-2"\n"c",""\n',
        "file\tx\n007\t1 234,5\nNA\t-2\nc\t\n",
        'Study "7, day 2\n\nfile,x\n\n007,1234.5\n,\n   \nNA,-2\nfile,x\nc,\n\n',
        "x,note,file\npx,,\n1.2345e3,a,007,\n-2,b,NA,\n,c,c,\n",
    ],
)
def test_however_it_was_saved(read, text):
    columns = read(text)
    assert columns["file"].tolist() == ["007", "NA", "c"]
    np.testing.assert_array_equal(columns["x"], [1234.5, -2, np.nan])


def test_line_numbers_count_titles_and_empty_rows(read):
    assert read("title\nfile,x\n\na,1\n\nb,2\n")[LINE].tolist() == [4, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row with the columns file, x"),
        ("file,x\na,1\nb,about 2\n", "line 3: x is 'about 2', not a number"),
        ("file,x\na,1\nb,2,5\n", "line 3: there are more cells"),
        ("file,x\na,1,5,3,2\n", "does not fit its header"),
        ("file;x\na;1,234\nb;2\n", "line 2: the comma in '1,234' may be decimal"),
        ("file,x,x\na,1,2\n", "needs one column 'x', and has 2"),
        ("file,x\na,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(bad_input(), match=cause):
        read(text)


def test_a_name_is_never_a_formula():
    assert [spreadsheet_text(text) for text in ("=1+1", "Ada")] == ["'=1+1", "Ada"]
