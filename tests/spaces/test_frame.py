from math import cos, pi, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from statecodes import InputError, load_space, read_space
from statecodes.spaces.frame import Frame


@pytest.fixture
def ros(tmp_path):
    def write(settings):
        Image.fromarray(np.uint8([[254, 254, 254], [254, 254, 0]])).save(tmp_path / "a.pgm")
        (tmp_path / "a.yaml").write_text(f"image: a.pgm\nfree_thresh: 0.196\n{settings}\n")
        return tmp_path / "a.yaml"

    return write


@given(st.integers(0, 29), st.integers(0, 29), st.floats(-pi, pi), st.floats(0.01, 0.99))
def test_a_point_of_a_cell_is_found_in_that_cell(row, col, yaw, share):
    def world(right, up):
        return (
            -3 + 0.05 * (right * cos(yaw) - up * sin(yaw)),
            7 + 0.05 * (right * sin(yaw) + up * cos(yaw)),
        )

    frame = Frame(0.05, -3, 7, yaw)
    assert frame.points([row, col], 30) == pytest.approx(world(col + 0.5, 29.5 - row), abs=1e-8)
    assert frame.cell(*world(col + share, 30 - row - share), 30) == (row, col)


def test_a_ros_map_is_in_metres_as_a_space_and_as_a_graph(ros):
    file = ros("resolution: 5e-2\norigin: [-1, 2, 0]")
    for space in (load_space(file, neighbours=8), load_space(read_space(file, neighbours=8))):
        assert np.unique(space.costs) == pytest.approx([0.05, 0.05 * 2**0.5])
        assert [space.state_at(-1, 2), space.state_at(-0.9, 2.05)] == ["1,0", "0,2"]
    with pytest.raises(InputError, match=r"not on free ground.*-0.875,2.075 \(x,y in metres"):
        space.state_at(-0.87, 2.04)
    with pytest.raises(InputError, match="outside the map"):
        space.state_at(-1.01, 2)


@pytest.mark.parametrize("settings", ["0", "-1", ".nan", "0,05", "1\norigin: [1, 2]"])
def test_a_frame_that_makes_no_sense_is_refused(ros, settings):
    with pytest.raises(InputError, match=r"a\.yaml: needs a resolution above 0"):
        load_space(ros(f"resolution: {settings}"))
