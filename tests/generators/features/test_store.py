from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from generators.errors import GeneratorError
from generators.features.extraction import extract
from generators.features.store import Store, key_of
from tests.generators.world import Listener, Stopped, examples, open_picture, workplace


def keys(numbers):
    return [number.to_bytes(16) for number in numbers]


def rows(numbers):
    return np.array([[number, -number] for number in numbers], float)


@pytest.mark.parametrize(("spare_rows", "spare_keys"), [(3, 0), (8, 0), (8, 7)])
def test_what_a_killed_writer_left_half_written_is_dropped(tmp_path, spare_rows, spare_keys):
    Store(tmp_path, (2,)).add(keys([1, 2]), rows([1, 2]))
    for name, spare in (("rows.f16", spare_rows), ("keys", spare_keys)):
        with (tmp_path / name).open("ab") as file:
            file.write(b"x" * spare)
    Store(tmp_path, (2,)).add(keys([2, 3]), rows([2, 3]))
    assert (Store(tmp_path, (2,)).read(keys([3, 1, 2])) == rows([3, 1, 2])).all()


def test_writers_side_by_side_store_each_row_once(tmp_path):
    def write(first):
        store = Store(tmp_path, (2,))
        for number in range(first, first + 10):
            store.add(keys([number]), rows([number]))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, (0, 5, 10)))
    assert (Store(tmp_path, (2,)).read(keys(range(20))) == rows(range(20))).all()
    assert (tmp_path / "rows.f16").stat().st_size == 20 * 4


def test_extraction_goes_on_where_it_stopped_and_opens_a_picture_once(tmp_path):
    [example], opened, looked = examples(1), [], []
    wanted = [(example, (0, 0, width, 5)) for width in range(1, 41)]

    def look(crops):
        looked.extend(each.width for each in crops)
        return [np.array([each.size for each in crops], float)]

    def run(observer):
        store = Store(tmp_path, (2,))
        place = workplace(tmp_path, open_picture=lambda name: opened.append(name) or open_picture(name))
        extract(wanted, [store], look, place._replace(observer=observer))
        return store.read([key_of(*each) for each in wanted])

    with pytest.raises(Stopped):
        run(Listener(stop_at=1))
    for _ in range(2):
        assert run(Listener()).tolist() == [[width, 5] for width in range(1, 41)]
    assert (looked, len(opened)) == (list(range(1, 41)), 2)


def test_a_target_without_a_picture_points_to_geometry(tmp_path):
    example = examples(1)[0]._replace(picture="")
    with pytest.raises(GeneratorError, match="--features geometry"):
        extract([(example, example.target.box)], [Store(tmp_path, (2,))], None, workplace(tmp_path))
