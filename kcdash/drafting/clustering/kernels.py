"""The compiled loop of clustering. It is a module of its own since numba is slow to import."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def partner_products(
    starts: NDArray, columns: NDArray, values: NDArray, n_columns: int, partners: NDArray
) -> NDArray:
    """The dot products (n, m) of each row of a CSR matrix with the m rows that `partners` lists for it."""
    products, dense = np.zeros(partners.shape, np.float32), np.zeros(n_columns, np.float32)
    for row in range(len(partners)):
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = values[at]
        for place in range(partners.shape[1]):
            other, total = partners[row, place], 0.0
            for at in range(starts[other], starts[other + 1]):
                total += values[at] * dense[columns[at]]
            products[row, place] = total
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = 0
    return products
