"""What is in the database of Juniper Cycles when it opens: the same on every machine."""

import random
import sqlite3
from datetime import date, timedelta

SCHEMA = """\
CREATE TABLE products (name TEXT PRIMARY KEY, category TEXT, price INTEGER, stock INTEGER,
    reorder_level INTEGER, on_order INTEGER, replaced_by TEXT);
CREATE TABLE customers (name TEXT PRIMARY KEY, email TEXT, town TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, date TEXT, customer TEXT, product TEXT,
    quantity INTEGER, total INTEGER, status TEXT);
CREATE TABLE refunds (order_id INTEGER PRIMARY KEY, amount INTEGER);
CREATE TABLE reorders (product TEXT, quantity INTEGER);
CREATE TABLE outbox (recipient TEXT, text TEXT);
"""

PRODUCTS = [
    ("city bike", "bike", 540, 6, 3, 0, None),
    ("gravel bike", "bike", 980, 4, 2, 0, None),
    ("electric bike", "bike", 1850, 3, 2, 0, None),
    ("helmet", "accessory", 48, 3, 8, 0, None),
    ("lock", "accessory", 62, 17, 6, 0, None),
    ("LED light", "accessory", 29, 21, 10, 0, None),
    ("halogen light", "accessory", 19, 1, 5, 0, "LED light"),
    ("pannier", "accessory", 74, 9, 4, 0, None),
    ("bell", "accessory", 11, 34, 10, 0, None),
    ("pump", "accessory", 26, 12, 5, 0, None),
    ("inner tube", "part", 8, 0, 25, 0, None),
    ("chain", "part", 23, 14, 8, 0, None),
]
FIRST_NAMES = ["Amara", "Ben", "Chloe", "Dev", "Elena", "Farid", "Grace", "Hugo", "Ines", "Jonas"]
LAST_NAMES = ["Adler", "Brook", "Costa", "Dunn"]
TOWNS = ["Alderwick", "Brayford", "Colmouth", "Dunmere", "Eskby"]
FIRST_ORDER, ORDERS, FIRST_DAY = 1001, 200, date(2026, 1, 6)


def fill(database: sqlite3.Connection) -> None:
    # `choices` draws only on `random()`, whose sequence Python promises to keep.
    pick = random.Random(2009).choices
    names = [f"{first} {last}" for last in LAST_NAMES for first in FIRST_NAMES]
    customers = [(name, f"{name.lower().replace(' ', '.')}@example.com", *pick(TOWNS)) for name in names]
    popularity = [1 if category == "bike" else 4 for _, category, *_ in PRODUCTS]
    orders = []
    for number in range(ORDERS):
        [(product, category, price, *_)] = pick(PRODUCTS, popularity)
        [quantity] = [1] if category == "bike" else pick([1, 2, 3, 4], [10, 5, 2, 1])
        [settled] = pick(["delivered", "refunded", "cancelled"], [22, 2, 1])
        status = "processing" if number >= ORDERS - 5 else "shipped" if number >= ORDERS - 12 else settled
        day = FIRST_DAY + timedelta(days=number * 7 // 8)
        orders.append((FIRST_ORDER + number, str(day), *pick(names), product, quantity, quantity * price, status))
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?)", PRODUCTS)
    database.executemany("INSERT INTO customers VALUES (?, ?, ?)", customers)
    database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?)", orders)
