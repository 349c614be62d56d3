"""Runs inside the peer's environment, through its own functions: its best case, with one open store."""

import json
import sys

from yt_mem_ai import cli
from yt_mem_ai.config import load_config
from yt_mem_ai.store import db as store

config = load_config()
db = cli.open_store(config)
action, *arguments = sys.argv[1:]
if action == "fetch":
    for url in arguments:
        cli.run_fetch(url, config, db=db, captions_only=True)
elif action == "search":
    print(json.dumps([cli.run_search(config, query.replace('"', " "), db=db) for query in arguments]))
elif action == "load":
    import pyarrow.parquet

    table = db.open_table("chunks")
    table.add(pyarrow.parquet.read_table(arguments[0]))
    store._ensure_fts(table, "text")
