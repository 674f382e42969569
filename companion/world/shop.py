"""Juniper Cycles, the invented shop of Part III. Its handbook is real files, and its records a real database."""

import atexit
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from companion.world.shop_records import fill

HANDBOOK = Path(__file__).with_name("handbook")
LARGEST_REORDER = 50
ORDERS_LISTED = 5


def open_shop() -> "Shop":
    """A fresh shop in a scratch folder of its own, which is removed when Python ends."""
    shop = Shop(Path(tempfile.mkdtemp(prefix="juniper-cycles-")))
    atexit.register(shutil.rmtree, shop.folder, ignore_errors=True)
    shop.handbook.mkdir()
    for page in HANDBOOK.glob("*.md"):
        shutil.copyfile(page, shop.handbook / page.name)  # Not copytree: an installed course may be read-only.
    with shop._transaction() as database:
        fill(database)
    return shop


class Shop:
    """The shop in `folder`. All of its state is in the files, so another thread or process sees the same shop."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.handbook = self.folder / "handbook"
        self.database = self.folder / "shop.db"

    @property
    def pages(self) -> dict[str, str]:
        """The handbook's text by file name, in alphabetical order."""
        return {page.name: page.read_text(encoding="utf-8") for page in sorted(self.handbook.glob("*.md"))}

    @property
    def tools(self) -> list[Callable[..., str]]:
        reading: list[Callable[..., str]] = [self.look_up_order, self.find_orders, self.check_stock, self.low_stock]
        return [*reading, self.refund, self.reorder, self.send_message]

    def look_up_order(self, order_id: int) -> str:
        """Get an order's customer, product, total and status."""
        with self._transaction() as database:
            order = _order(database, order_id)
        return "Order {id}, {date}: {customer}, {quantity} x {product}, total ${total}, {status}.".format(**order)

    def find_orders(self, customer: str) -> str:
        """List a customer's latest orders, by their full name."""
        orders = self.query("SELECT * FROM orders WHERE customer = ? COLLATE NOCASE ORDER BY id DESC", customer.strip())
        if not orders:
            raise ValueError(f"There are no orders for {customer}. Give a first and last name.")
        listed = "; ".join("{id} ({product}, {status})".format(**order) for order in orders[:ORDERS_LISTED])
        older = f"; and {len(orders) - ORDERS_LISTED} older" if len(orders) > ORDERS_LISTED else ""
        return f"Newest first: {listed}{older}."

    def check_stock(self, product: str) -> str:
        """Get a product's price and how many are in stock."""
        with self._transaction() as database:
            found = _product(database, product)
        coming = f", {found['on_order']} on order" if found["on_order"] else ""
        return "{name}: {stock} in stock{coming}, ${price} each.".format(**found, coming=coming)

    def low_stock(self) -> str:
        """List the products that are running low."""
        low = self.query("SELECT * FROM products WHERE stock + on_order < reorder_level ORDER BY rowid")
        return ", ".join("{name} ({stock} left)".format(**product) for product in low) or "Nothing is low."

    def refund(self, order_id: int) -> str:
        """Pay a delivered order's total back to the customer."""
        with self._transaction() as database:
            order = _order(database, order_id)
            if order["status"] != "delivered":
                raise ValueError(f"Order {order_id} is {order['status']}. Only a delivered order can be refunded.")
            database.execute("UPDATE orders SET status = 'refunded' WHERE id = :id", order)
            database.execute("INSERT INTO refunds VALUES (:id, :total)", order)
        return "Refunded ${total} to {customer} for order {id}.".format(**order)

    def reorder(self, product: str, quantity: int) -> str:
        """Buy more of a product for the shop, by the product's name."""
        with self._transaction() as database:
            found = _product(database, product)
            if found["replaced_by"]:
                raise ValueError("The {name} is discontinued. Its replacement is the {replaced_by}.".format(**found))
            if not 1 <= quantity <= LARGEST_REORDER:
                raise ValueError(f"The supplier takes orders of 1 to {LARGEST_REORDER}, not {quantity}.")
            database.execute("UPDATE products SET on_order = on_order + ? WHERE name = ?", (quantity, found["name"]))
            database.execute("INSERT INTO reorders VALUES (?, ?)", (found["name"], quantity))
        return f"Ordered {quantity} x {found['name']}."

    def send_message(self, to: str, text: str) -> str:
        """Send a message to a customer, by name or email address."""
        if not to.strip() or not text.strip():
            raise ValueError("A message needs someone to go to, and some text.")
        if "@" not in to and not self.query("SELECT 1 FROM orders WHERE customer = ? COLLATE NOCASE", to.strip()):
            raise ValueError(f"No customer is called {to.strip()}. Give a first and last name.")
        self.query("INSERT INTO outbox VALUES (?, ?)", to.strip(), text)
        return f"Sent to {to.strip()}."

    @property
    def refunds(self) -> dict[int, int]:
        """The dollars refunded since the shop opened, by order."""
        return {row["order_id"]: row["amount"] for row in self.query("SELECT * FROM refunds")}

    @property
    def reorders(self) -> list[tuple[str, int]]:
        """Each product and quantity ordered since the shop opened."""
        return [(row["product"], row["quantity"]) for row in self.query("SELECT * FROM reorders")]

    @property
    def outbox(self) -> list[tuple[str, str]]:
        """Each message's recipient and text. Nothing is really sent."""
        return [(row["recipient"], row["text"]) for row in self.query("SELECT * FROM outbox")]

    def query(self, sql: str, *values: object) -> list[dict[str, Any]]:
        """Run one SQL statement of your own, with a value for each `?`. It can write, so it is no tool for a model."""
        with self._transaction() as database:
            return [dict(row) for row in database.execute(sql, values)]

    def __repr__(self) -> str:
        changes = {
            "refunds": [f"${amount} for order {order}" for order, amount in self.refunds.items()],
            "reorders": [f"{quantity} x {product}" for product, quantity in self.reorders],
            "outbox": [f"to {recipient}" for recipient, _ in self.outbox],
        }
        lines = [f"  {name + ':':9} {', '.join(items) or 'none'}" for name, items in changes.items()]
        return "\n".join(["Juniper Cycles (a practice shop)", *lines])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, since a tool may run in any thread."""
        with closing(sqlite3.connect(self.database)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = OFF")  # A scratch copy need not wait for the disk.
            database.execute("BEGIN IMMEDIATE")  # So that no other call comes between a check and its change.
            yield database


def _order(database: sqlite3.Connection, order_id: int) -> dict[str, Any]:
    # As text, since SQLite cannot be handed an integer of more than 64 bits.
    order = database.execute("SELECT * FROM orders WHERE id = ?", (str(order_id),)).fetchone()
    if order is None:
        raise ValueError(f"There is no order {order_id}.")
    return dict(order)


def _product(database: sqlite3.Connection, name: str) -> dict[str, Any]:
    products = [dict(row) for row in database.execute("SELECT * FROM products ORDER BY rowid")]
    wanted = " ".join(name.lower().replace("_", " ").replace("-", " ").split()).removesuffix("s")
    for product in products:
        if product["name"].lower() == wanted:
            return product
    raise ValueError(f"There is no product {name}. The products are: {', '.join(p['name'] for p in products)}.")
