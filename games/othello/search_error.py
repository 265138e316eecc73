"""How far a deep search's score strays from a shallow one's, for ProbCut."""

# For the terms below, in hundredths of a disc, as benchmarks/fit_probcut.py prints them.
_COEFFICIENTS = (442.919, -1.707, -0.066, 35.262, -36.305)
_LEAST = 100
_FITTED_DEPTH = 12  # straight lines are not to be trusted much beyond the data


def error_terms(empties: int, depth: int, shallow: int) -> tuple[int, int, int, int, int]:
    skipped = min(depth - shallow, _FITTED_DEPTH)
    return 1, empties, empties * empties, skipped, min(shallow, _FITTED_DEPTH // 2)


def search_error(empties: int, depth: int, shallow: int) -> int:
    error = 0.0
    for index, term in enumerate(error_terms(empties, depth, shallow)):
        error += _COEFFICIENTS[index] * term
    return max(int(error), _LEAST)
