import pytest

from mind2matter.eeg.stimuli import Stimulus, read_stimuli
from mind2matter.errors import InputError

TABLE = 'event,label,caption,image\n1,car,"A red car, parked.",pics/car.png\n2,café,,\n'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "pics").mkdir()
    (tmp_path / "pics" / "car.png").touch()

    def save_and_read(text):
        (tmp_path / "stimuli.csv").write_bytes(text.encode())
        return read_stimuli(tmp_path / "stimuli.csv")

    return save_and_read


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("é", "e\u0301").replace("\n1,", "\n# pilot\n1.0E+00,"),
        TABLE.replace("\n2,", "\n2E+00,"),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "Stimuli, pilot\n\n" + TABLE.replace("event,label", " Event Code , LABEL ") + ",,,\n",
        "event;label;caption;image\n1,0;car;A red car, parked.;pics\\car.png\n02;café;;\n",
        "label\tevent\timage\tcaption\ncar\t1\tpics/car.png\tA red car, parked.\ncafé\t2",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, tmp_path, text):
    assert read(text) == {
        "1": Stimulus("car", "A red car, parked.", tmp_path / "pics" / "car.png"),
        "2": Stimulus("café"),
    }


def test_labels_that_differ_in_case_alone_are_one_label(read):
    assert read(TABLE + "3,Car,,\n")["3"].label == "car"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("event,name\n1,car\n", "columns event and label"),
        ("event,label\n", "a row for each event"),
        ("event,label,label\n1,car,bus\n", "two label columns"),
        (TABLE + "1.031,bus,,\n", "line 4 has event '1.031'"),
        (TABLE + "1.03E+03,bus,,\n", "line 4 has event '1.03E"),
        (TABLE + "#REF!,bus,,\n", "line 4 has event '#REF!'"),
        (TABLE + "3,\x1b[32mbus,,\n", "control character"),
        (TABLE + "3,,,\n", "line 4 needs both"),
        (TABLE + "1.0,bus,,\n", "line 4 gives event 1 a second meaning"),
        ("event,label,caption\n1,car,A car, parked.\n", "line 2 has more cells"),
        (TABLE.replace("car.png", "bus.png"), "line 2 names 'pics/bus.png'"),
        ('event,label,caption\n1,car,"A car\n2,bus,A bus\n', "never closed"),
    ],
)
def test_a_faulty_table_gets_its_line_and_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
