"""Writes an export of make_search_terms.py again in other scripts, formats and shapes. Needs polars and xlsxwriter."""

import argparse
from pathlib import Path

import polars as pl

ARABIC = dict(zip("abcdefghiklmnoprstuvw", "ابجدةفغهيكلمنوقرستعظش", strict=True))
# One word for each letter, so that a term is runs of real words with no space to split at.
JAPANESE_WORDS = (
    "の 東京 求人 料金 を 比較 おすすめ 修理 で 口コミ 大阪 格安 人気 と 予約 中古 通販 レンタル に 近く 無料"
)
JAPANESE = dict(zip(ARABIC, JAPANESE_WORDS.split(), strict=True))


def write(rows: pl.DataFrame, path: Path, separator: str = ",", encoding: str = "utf-8") -> None:
    title = 'Search terms report\n"January 1, 2026 - March 31, 2026"\n'
    path.write_text(title + rows.write_csv(separator=separator), encoding=encoding)


def spelt(letters: dict[str, str], length: int) -> pl.Expr:
    """Each word's first letters in another script."""
    return pl.col("Search term").str.replace_all(rf"(\w{{{length}}})\w+", "$1").str.replace_many(letters)


def write_all(export: Path, folder: Path) -> None:
    rows = pl.read_csv(export, skip_lines=2, infer_schema=False)
    campaign = pl.format("Campaign {}", pl.int_range(pl.len()) % 500)
    numbers = pl.col("Clicks", "Impr.", "Cost", "Conversions").str.replace_all(",", "").cast(pl.Float64)
    write(rows.head(10_000), folder / "small.csv")
    write(rows, folder / "utf16.csv", "\t", "utf-16")
    write(rows.with_columns(Campaign=campaign), folder / "campaigns.csv")
    write(rows.with_columns(spelt(ARABIC, 9)), folder / "arabic.csv")
    write(rows.with_columns(spelt(JAPANESE, 3)), folder / "japanese.csv")
    rows.head(100_000).with_columns(numbers).write_excel(folder / "workbook.xlsx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    write_all(options.export, options.folder)
