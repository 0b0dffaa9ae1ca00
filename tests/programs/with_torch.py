"""Checks PyTorch's products and decompositions on the CPU."""

import numpy as np
import torch
from matrices import TYPES, check_product, definite, random
from torch import linalg

N = 70


def on_tensors(function, *arrays):
    results = function(*map(torch.from_numpy, arrays))
    results = [results] if torch.is_tensor(results) else results
    return [result.resolve_conj().numpy() for result in results]


for dtype in TYPES:
    a, b, s = random(N, N, dtype), random(N, 31, dtype), definite(N, dtype)
    check_product(a, b, *on_tensors(torch.mm, a, b))
    left, right = (
        np.stack([random(*shape, dtype) for _ in range(5)]) for shape in (a.shape, b.shape)
    )
    for item in zip(left, right, *on_tensors(torch.bmm, left, right), strict=True):
        check_product(*item)

a, b, s = random(N, N, np.float64), random(N, 31, np.float64), definite(N, np.float64)
check_product(a, *on_tensors(linalg.solve, a, b), b)
(lower,) = on_tensors(linalg.cholesky, s)
check_product(lower, lower.T, s)
check_product(*on_tensors(linalg.qr, a), a)
values, vectors = on_tensors(linalg.eigh, s)
check_product(s, vectors, vectors * values)
u, values, vt = on_tensors(linalg.svd, a)
check_product(u * values, vt, a)
