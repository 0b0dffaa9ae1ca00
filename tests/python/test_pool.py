"""The memory of freed arrays."""

import breakeven
import numpy as np
from numpy._core.multiarray import get_handler_name

MEBIBYTE = 1 << 20


def marked(count, size):
    return [np.full(size, mark, np.uint8) for mark in range(1, count + 1)]


def open_pool():
    breakeven.install()
    with breakeven.mode("gpu"):
        np.linalg.inv(np.eye(2))


def test_a_freed_array_serves_the_next_of_a_common_size_but_not_one_of_zeros():
    open_pool()
    size = 3 * MEBIBYTE
    marked(10, size)
    # malloc would give these the freed blocks.
    others = [np.zeros(size - 64, np.uint8) for _ in range(10)]
    assert not np.any(others) and not np.zeros(size, np.uint8).any()
    assert np.empty(size, np.uint8).all()


def test_no_block_is_given_out_twice_when_the_pool_overflows():
    open_pool()
    for _ in range(2):
        for size in range(20, 30):
            arrays = marked(12, MEBIBYTE + size) + marked(3, 29 * MEBIBYTE + size % 2)
            assert [x[0] for x in arrays] == [*range(1, 13), 1, 2, 3]


def test_there_is_none_until_a_device_has_done_a_call():
    breakeven.install()
    square = np.eye(2) @ np.eye(2)
    assert get_handler_name() == "default_allocator"
    with breakeven.mode("gpu"):
        square @ np.eye(2)
    assert get_handler_name() == "breakeven"


def test_an_array_may_grow_and_outlive_the_pool():
    open_pool()
    (array,) = marked(1, 2 * MEBIBYTE)
    assert get_handler_name(array) == "breakeven"
    breakeven.uninstall()
    assert get_handler_name() == "default_allocator"
    array.resize(40 * MEBIBYTE, refcheck=False)
    assert array.sum() == 2 * MEBIBYTE
