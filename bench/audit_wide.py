"""The audit on exports that it was not tuned to. Needs Linux, polars and xlsxwriter, and takes some minutes.

python3 bench/audit_wide.py target/release/dudufu
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from audit import Usage, measure, script
from gateway import Row, print_table

# With each file, whether polars runs too: it would need another reader for some, and many gigabytes for the last.
EXPORTS = [
    ("10,000 rows", "small.csv", True),
    ("1,000,000 rows as UTF-16 with tabs", "utf16.csv", False),
    ("1,000,000 rows in 500 campaigns", "campaigns.csv", True),
    ("1,000,000 rows in Arabic", "arabic.csv", True),
    ("1,000,000 rows in Japanese", "japanese.csv", True),
    ("100,000 rows as xlsx", "workbook.xlsx", False),
    ("10,000,000 rows", "large.csv", False),
]


def words(usage: Usage) -> str:
    return f"{usage.wall:.2f} s, CPU {usage.cpu:.2f} s, {usage.mib:,.0f} MiB"


def audit(dudufu: str, work: str, export: Path, has_floor: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        floor = f"polars {words(measure(script('polars_audit.py', export), folder)[0])}" if has_floor else ""
        ours, printed = measure([dudufu, "run", "Audit", "--input", str(export), "--yes", "--json"], folder)
        archive = json.loads(printed)
        if archive["status"] != "approved":
            raise RuntimeError(f"{work}: the audit is {archive['status']}")
        verified, _ = measure([dudufu, "runs", "verify", archive["id"]], folder)
        yield Row(work, f"{words(ours)}; `runs verify` {verified.wall:.2f} s", floor)


def rows(dudufu: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        # In processes of their own, since a child's peak of memory starts from its parent's.
        folder = Path(name)
        measure(script("make_search_terms.py", 1_000_000, "plain.csv"), folder)
        measure(script("make_other_exports.py", "plain.csv", folder), folder)
        measure(script("make_search_terms.py", 10_000_000, "large.csv"), folder)
        os.sync()
        for work, file, has_floor in EXPORTS:
            yield from audit(dudufu, work, folder / file, has_floor)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dudufu", type=Path)
    print_table(list(rows(str(parser.parse_args().dudufu.resolve()))))
