"""The audit on exports that it was not tuned to. Needs Linux, polars and xlsxwriter, and takes some minutes.

python3 bench/audit_wide.py target/release/dudufu
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
from audit import HERE, Usage, measure
from gateway import Row, print_table

ROWS = 1_000_000
TERM = pl.col("Search term")
ARABIC = dict(zip("abcdefghiklmnoprstuvw", "ابجدةفغهيكلمنوقرستعظش", strict=True))
# One word for each letter, so that a term is a run of real words with no space to split at.
JAPANESE_WORDS = (
    "の 東京 求人 料金 を 比較 おすすめ 修理 で 口コミ 大阪 格安 人気 と 予約 中古 通販 レンタル に 近く 無料"
)
JAPANESE = dict(zip(ARABIC, JAPANESE_WORDS.split(), strict=True))


def write(rows: pl.DataFrame, path: Path, separator: str = ",", encoding: str = "utf-8") -> None:
    title = 'Search terms report\n"January 1, 2026 - March 31, 2026"\n'
    path.write_text(title + rows.write_csv(separator=separator), encoding=encoding)


def spelt(letters: dict[str, str], length: int) -> pl.Expr:
    """Each word's first letters in another script."""
    return TERM.str.replace_all(rf"(\w{{{length}}})\w+", "$1").str.replace_many(letters)


def shapes(rows: pl.DataFrame) -> Iterator[tuple[str, str, Callable[[Path], object]]]:
    campaign = pl.format("Campaign {}", pl.int_range(pl.len()) % 500)
    numbers = pl.col("Clicks", "Impr.", "Cost", "Conversions").str.replace_all(",", "").cast(pl.Float64)
    yield "10,000 rows", "csv", lambda path: write(rows.head(10_000), path)
    yield "1,000,000 rows", "csv", lambda path: write(rows, path)
    yield "The same as UTF-16 with tabs", "csv", lambda path: write(rows, path, "\t", "utf-16")
    yield "The same in 500 campaigns", "csv", lambda path: write(rows.with_columns(Campaign=campaign), path)
    yield "The same in Arabic", "csv", lambda path: write(rows.with_columns(spelt(ARABIC, 9)), path)
    yield "The same in Japanese", "csv", lambda path: write(rows.with_columns(spelt(JAPANESE, 3)), path)
    yield "100,000 rows as xlsx", "xlsx", rows.head(100_000).with_columns(numbers).write_excel
    yield "10,000,000 rows", "csv", lambda path: generate(10 * ROWS, path)


def generate(rows: int, path: Path) -> None:
    subprocess.run([sys.executable, str(HERE / "make_search_terms.py"), str(rows), str(path)], check=True)


def words(usage: Usage) -> str:
    return f"{usage.wall:.2f} s, CPU {usage.cpu:.2f} s, {usage.mib:,.0f} MiB"


def audit(dudufu: Path, work: str, export: Path) -> Iterator[Row]:
    """The floor is left out where polars would need another reader, or more memory than most machines have."""
    with tempfile.TemporaryDirectory() as name:
        ours, printed = measure([str(dudufu), "run", "Audit", "--input", str(export), "--yes", "--json"], Path(name))
        archive = json.loads(printed)
        if archive["status"] != "approved":
            raise RuntimeError(f"{work}: the audit is {archive['status']}")
        floor = ""
        if not any(mark in work for mark in ("UTF-16", "xlsx", "10,000,000")):
            floor = words(measure([sys.executable, str(HERE / "polars_audit.py"), str(export)], Path(name))[0])
        yield Row(work, words(ours), floor and f"polars {floor}")
        if work.endswith("000,000 rows"):
            verified = measure([str(dudufu), "runs", "verify", archive["id"]], Path(name))[0]
            yield Row("`runs verify` on that run", words(verified), "")


def table(dudufu: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.csv")
        generate(ROWS, plain)
        for work, extension, make in shapes(pl.read_csv(plain, skip_lines=2, infer_schema=False)):
            export = Path(folder, f"Search terms report.{extension}")
            make(export)
            yield from audit(dudufu, work, export)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dudufu", type=Path)
    print_table(list(table(parser.parse_args().dudufu.resolve())))
