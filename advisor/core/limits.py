"""Sizes past which input is refused. Each is well above what real problems need."""

from advisor.core.errors import AdvisorError

VARIABLES = 20_000
OBJECTIVES = 200
CONSTRAINTS = 20_000
INTEGER_VALUES = 10**11  # the ledger tells designs apart to 2**-40 of each range
FORMULA_CHARACTERS = 20_000
FORMULA_NESTING = 50
BUDGET = 100_000_000
PROBLEM_FILE_BYTES = 5_000_000
TABLE_FILE_BYTES = 500_000_000  # a workbook is measured unpacked


def check(size: float, limit: int, subject: str, unit: str) -> None:
    if size > limit:
        raise AdvisorError(f"{subject} has {size:,.0f} {unit}, and the limit is {limit:,}.")
