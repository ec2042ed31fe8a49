import csv
import io
import re
from collections import Counter
from decimal import Decimal

NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")


def rows_of(text, delimiter, strict=True):
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    return ((reader.line_num, row) for row in reader if any(cell.strip() for cell in row))


def plain(number):
    return int(number) if number == int(number) else float(number)


def profile(name, cells):
    values = [cell for cell in cells if cell]
    counts = Counter(values)
    column = {
        "name": name,
        "type": "text" if values else "empty",
        "empty": len(cells) - len(values),
        "distinct": len(counts),
        "most_common": [{"value": value, "count": count} for value, count in counts.most_common(3)],
    }
    if values and all(NUMBER.fullmatch(value) for value in counts):
        numbers = [Decimal(value) for value in values]
        figures = {"min": min(numbers), "max": max(numbers), "mean": sum(numbers) / len(numbers), "sum": sum(numbers)}
        column.update({key: plain(figure) for key, figure in figures.items()}, type="number")
    return column


def run(inputs):
    text = inputs["csv"].lstrip("\ufeff")
    csv.field_size_limit(len(text) + 1)
    delimiter = inputs.get("delimiter") or max(",;\t|", key=lambda mark: len(next(rows_of(text, mark, False), (0, []))[1]))
    table = list(rows_of(text, delimiter))
    if not table:
        return {"rows": 0, "columns": []}
    (_, names), *rows = table
    for line, row in rows:
        if any(cell.strip() for cell in row[len(names) :]):
            raise ValueError(f"Line {line} has {len(row)} cells, and the first row has {len(names)}")
    columns = [
        profile(name.strip(), [row[index].strip() if index < len(row) else "" for _, row in rows])
        for index, name in enumerate(names)
    ]
    return {"rows": len(rows), "columns": columns}
