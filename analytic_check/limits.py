"""Every size limit. They bound the work that a short input or a small certificate can demand."""

from analytic_check.errors import PastLimit

# Text, numbers and files
TEXT_LENGTH = 200_000
NESTING = 200
NUMBER_LENGTH = 4_000  # Python refuses to read integers of more than 4,300 digits
DECIMAL_EXPONENT = 100_000
NUMBER_BITS = 400_000
SPELLED_BITS = 2 * 10**9  # that exponents, as in 1e99999, add to the numbers of a subject, statement or evidence
POWER = 100_000
SUMMANDS = 1_000  # of a sum over an index
PROPERTY_TERMS = 2_000_000  # comparisons in a VNN-LIB property, once its disjunctions are multiplied out
FILE_BYTES = 400_000_000
CLAIMS = 64
JOBS = 256

# Graphs, and their evaluation
NODES = 200_000
ELEMENTS = 60_000_000  # of one tensor, or of all that a file names
GRAPH_ELEMENTS = 200_000_000  # summed over the nodes of a graph, where a convolution has all its windows
FREE_ELEMENTS = 3_000_000  # more than this needs stored numbers in proportion, so that a small file stays cheap
WEIGHTS = 10_000_000
MODEL_WEIGHTS = 30_000_000  # in an ONNX model
PRODUCTS = 5_000_000_000  # multiplications in one evaluation of a graph
DIGITS = 3_000
BITS = 1 << 16
PRECISE_WORK = 2 * 10**15  # multiplications times the square of their bits, in one evaluation of a graph
PRECISE_BITS = 4 * 10**9  # of all the values in that evaluation

# Series and zeros
ORDER = 2_000
MULTIPLICITY = 300
COEFFICIENT_LENGTH = 100_000  # characters in one exact Taylor coefficient, as estimated from its graph
COEFFICIENT_STEPS = 500_000  # of exact algebra, to find the exact coefficients of one series
CANCELLED_TERMS = 128  # of a series, in passing through 0/0
SQUARES = 6_000  # of the complex plane, in one bound on a radius of convergence
TERMS = 2_000  # of a Taylor polynomial in several inputs
SERIES_WORK = 4 * 10**11  # see theories.taylor.series.cost

# Exact algebra
ALGEBRA_STEPS = 5_000_000
NESTED_PROOFS = 60  # in exact algebra
SIGN_STEPS = 400_000  # of exact algebra, in one proof of a sign
SIGNED_RESIDUALS = 2_000  # each is written out as a graph of its own
SYMBOLIC_WEIGHTS = 200  # and values in the data, when asking for which weights h is zero

# Covers, and branch and bound
CELLS = 50_000_000
COVER_DEPTH = 4_000  # bisections from a box to one of its cells
SEARCHED_CELLS = 20_000_000  # in one branch and bound, at about 40 bytes each
MULTIPLIERS = 30_000_000  # slopes and duals that one branch and bound keeps, at 8 bytes each
PASS_VALUES = 30_000_000  # that one backward substitution or one quadratic relaxation holds at once

# Regions and volumes
REGION_STEPS = 2_000_000  # in one walk over the regions of a piecewise network
SEARCHED_REGIONS = 200_000  # in one search over the regions of a piecewise network
POLYTOPE_WORK = 3_000_000  # numbers that the exact volume of one polytope may compute
VOLUME_CELLS = 4_000_000  # in one search for a share of a box
RATE_ORDER = 32  # derivatives in a bound on how fast a volume tends to 0

# Fitting and training
EQUATIONS = 3_000  # distinct rows of data times outputs; the work grows as their cube
EXACT_MATRIX = 120  # rows or columns of a matrix that is written out as a graph, or eliminated in balls
VARIABLES = 64  # weights and equations, in a claim on all interpolants or all runs
TRAINED_UNITS = 20_000  # hidden units that the experiment trains at once

# Proof folders and exports
FAMILY = 200  # lemmas in one step
FORMULA_LENGTH = 3_000  # of LaTeX; the typesetter recurses on nesting, and has no limit of its own
DRAWN_STEPS = 1_500  # steps and arrows together, in one picture of a graph
COQ_PRODUCTS = 3_000  # multiplications in one evaluation of a function that is exported to Coq
COQ_ENTRIES = 1_000  # of a Jacobian that is exported to Coq
COQ_SECONDS = 60  # that Coq is estimated to need for one claim


def at_most(value: int, limit: int, what: str) -> None:
    if value > limit:
        shown = f"{value:,}" if value < 10**18 else "far larger"
        raise PastLimit(f"{what} is limited to {limit:,}, and this one is {shown}")
