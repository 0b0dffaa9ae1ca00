"""Input files for Netlib's testers. The stock BLAS ones stop at order 9, within a single tile."""

import harness

SUMMARY_FILE = "summary.out"

# A path of xlintst?, with the number of matrix types that it has.
SOLVER_PATHS = ["GE 11", "PO 9", "TR 18", "QR 8", "LS 6", "QP 6", "QT"]
OTHER_PATHS = (
    "GB 8,GT 12,PS 9,PP 9,PB 8,PT 12,TP 18,TB 17,RQ 8,LQ 8,QL 8,TZ 3,EQ,QX,XQ,TQ,TS,HH"
)
REAL_PATHS = "SR 10,SK 10,SA 10,S2 10,SP 10"
COMPLEX_PATHS = "HR 10,HK 10,HA 10,H2 10,HP 10,SR 11,SK 11,SA 11,S2 11,SP 11"


def counted(values):
    return [len(values), " ".join(map(str, values))]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def blas_cases(letter, full, level):
    """The threshold, orders, alphas and betas. The testers take no order past 65."""
    orders = (0, 1, 2, 7, 24, 25, 65) if full else (0, 1, 7, 65)
    if letter in "cz":
        alphas, betas = ("(0,0)", "(1,0)", "(0.7,-0.9)"), ("(0,0)", "(1,0)", "(1.3,-1.1)")
    else:
        alphas, betas = (0, 1, 0.7), (0, 1, 1.3)
    bands_and_increments = [*counted((0,)), *counted((1, 2, -1, -2) if full else (1, -2))]
    vectors = bands_and_increments if level == 2 else []
    return [16.0, *counted(orders), *vectors, *counted(alphas), *counted(betas)]


# No snapshot file, no stopping at the first failure, and error exits on.
SWITCHES = ["'snapshot'", -1, "F", "F", "T"]


def routed(letter, level):
    return harness.products(letter) if level == 3 else harness.vector_products(letter)


def blas(letter, full, level):
    routines = [f"{name.upper():<6} T" for name in routed(letter, level)]
    summary = [f"'{SUMMARY_FILE}'", 6]
    return text(summary + SWITCHES + blas_cases(letter, full, level) + routines)


def cblas(letter, full, level):
    routines = [f"cblas_{name:<6} T" for name in routed(letter, level)]
    both_layouts = [2]
    return text(SWITCHES + both_layouts + blas_cases(letter, full, level) + routines)


def lapack(letter, full):
    orders = (0, 1, 2, 3, 5, 10, 50) if full else (0, 1, 2, 5, 50)
    right_hand_sides = (1, 2, 15) if full else (1, 15)
    block_sizes, crossovers = ((1, 3, 20), "1 0 1") if full else ((20,), "1")
    paths = SOLVER_PATHS + (["HE 10", "SY 11"] if letter in "cz" else ["SY 10"])
    if full:
        paths += f"{OTHER_PATHS},{COMPLEX_PATHS if letter in 'cz' else REAL_PATHS}".split(",")
    return text(
        ["Linear equation routines"]
        + 2 * counted(orders)
        + counted(right_hand_sides)
        + [*counted(block_sizes), crossovers]
        + counted((30, 50, 90))  # Ranks, as percentages.
        + [30.0, "T", "T", "T"]  # The threshold; test the routines, drivers and error exits.
        + [letter.upper() + path for path in paths]
    )


def eigenvalues(letter, path):
    """A quick input for xeigtst?. The stock ones have more sizes, and five block sizes."""
    one_block_size = [1, 20, 2, 1]
    switches = ["T", "T", "T", 1]  # Test the routines, drivers and error exits; a fixed seed.
    if path in ("ev", "vx"):
        name, tuning = f"{letter}{path}".upper(), "3 3 1 11 4 8 2 0"
        lines = [name, *counted((0, 1, 2, 3, 5, 10, 20)), tuning, 20.0, "T", 1, f"{name} 21"]
        # No worked examples follow.
        return text(lines + (["0 0"] if path == "vx" else []))
    if path == "svd":
        shapes = [*counted((0, 1, 3, 10, 16, 30)), "1 1 2 16 10 30"]
        return text(["SVD", *shapes, *one_block_size, 2, 50.0, *switches, "SVD 16"])
    if path == "sg":
        name = f"{letter.upper()}SG"
        return text([name, *counted((0, 1, 3, 16)), *one_block_size, 20.0, *switches, f"{name} 21"])
    # LAPACK's own stemr fails on matrices of type 9.
    kinds = counted([kind for kind in range(1, 22) if kind != 9])
    start = [path.upper(), *counted((0, 1, 3, 20)), *one_block_size, 50.0, *switches]
    return text([*start, f"{path.upper()} {kinds[0]}", kinds[1]])
