import copy
import json
import pickle

import pytest

from statecodes.notes import Note

NOTE = Note("few_rows", "Only 12 rows were given.")


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda note: pickle.loads(pickle.dumps(note))]
)
def test_a_copy_keeps_its_kind(duplicate):
    twin = duplicate(NOTE)
    assert (twin.kind, twin) == ("few_rows", "Only 12 rows were given.")


def test_a_summary_holds_the_message():
    assert json.dumps([NOTE]) == '["Only 12 rows were given."]'
