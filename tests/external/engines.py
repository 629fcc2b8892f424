"""engines.py BINARY duckdb|spark: check that another engine gives our results for each shipped query."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEYS = {
    "events": "id",
    "sessions": "session",
    "listings": "session, skill_id",
    "episodes": "activation",
    "errors": "call",
    "skills": "skill_id",
    "files": "skill_id, file",
}

Rows = list[tuple[object, ...]]


def view(table: str, source: str) -> str:
    order = "installed DESC, machine" if table == "skills" else "machine"
    ranked = f"SELECT *, ROW_NUMBER() OVER (PARTITION BY {KEYS[table]} ORDER BY {order}) AS nth FROM {source}"
    return f"CREATE TEMPORARY VIEW {table} AS SELECT * FROM ({ranked}) ranked WHERE nth = 1"


def duckdb_engine(folder: str) -> Callable[[str], Rows]:
    import duckdb

    connection = duckdb.connect()
    for table in KEYS:
        connection.execute(view(table, f"read_parquet('{folder}/v1/{table}/**/*.parquet', hive_partitioning = true)"))
    return lambda sql: connection.execute(sql).fetchall()


def spark_engine(folder: str) -> Callable[[str], Rows]:
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "2"}
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    for table in KEYS:
        spark.sql(view(table, f"parquet.`{folder}/v1/{table}`"))
    return lambda sql: [tuple(row) for row in spark.sql(sql).collect()]


def comparable(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds") + "Z"
    return round(value, 9) if isinstance(value, float) else value


def main(binary: str, engine: str) -> None:
    def skillstats(*arguments: str) -> str:
        return subprocess.check_output([ROOT / "scripts/sealed", binary, *arguments], text=True)

    with tempfile.TemporaryDirectory() as folder:
        skillstats("--demo", "export", folder, "--machine", "one", "--until", "2026-12-20")
        skillstats("--demo", "export", folder, "--machine", "two", "--since", "2026-12-10")
        run = {"duckdb": duckdb_engine, "spark": spark_engine}[engine](folder)
        for query in sorted((ROOT / "queries").glob("*.sql")):
            rows = json.loads(skillstats("query", query.stem, "--from", folder, "--json"))["rows"]
            ours = [[comparable(value) for value in row.values()] for row in rows]
            theirs = [[comparable(value) for value in row] for row in run(query.read_text())]
            assert ours and ours == theirs, f"{query.stem}: {ours[:2]} != {theirs[:2]}"
            print(f"{query.stem}: {engine} agrees on {len(ours)} rows")


if __name__ == "__main__":
    main(*sys.argv[1:])
