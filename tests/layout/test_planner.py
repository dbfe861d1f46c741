import pytest

from tests.layout.labelled import faults, read_captions


@pytest.mark.parametrize(("name", "share"), [("tuning", 0.98), ("held-out", 0.9)])
def test_captions_get_the_right_objects_and_every_stated_relation(planner, name, share):
    rows = read_captions(name)
    wrong = {row["caption"]: found for row in rows if (found := faults(planner, row))}
    assert len(wrong) <= round((1 - share) * len(rows)), wrong
