import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from companion.world import Shop, open_shop


def records(shop):
    return [shop.query(f"SELECT * FROM {table}") for table in ("products", "customers", "orders")]


def test_the_records_are_the_ones_that_the_lessons_were_recorded_with():
    assert hashlib.sha256(repr(records(open_shop())).encode()).hexdigest().startswith("88c5460155622b59")


def test_the_handbook_cannot_fit_a_window_of_8192_tokens():
    pages = open_shop().pages
    assert len(pages) == 12
    assert sum(map(len, pages.values())) / 4.5 > 8192


def test_each_shop_is_fresh():
    first = open_shop()
    first.refund(1001)
    (first.handbook / "returns.md").write_text("Changed")
    second = open_shop()
    assert second.refunds == {}
    assert "35 days" in second.pages["returns.md"]


def test_what_the_tools_do_is_kept_in_the_folder():
    shop = open_shop()
    assert shop.low_stock() == "helmet (3 left), halogen light (1 left), inner tube (0 left)"
    assert shop.refund(1001) == "Refunded $52 to Ines Adler for order 1001."
    shop.reorder(" Inner_Tubes", 30)
    shop.send_message("Ines Adler", "It's done")
    again = Shop(shop.folder)
    assert (again.refunds, again.reorders) == ({1001: 52}, [("inner tube", 30)])
    assert again.outbox == [("Ines Adler", "It's done")]
    assert again.look_up_order(1001).endswith("refunded.")
    assert again.check_stock("inner tube") == "inner tube: 0 in stock, 30 on order, $8 each."
    assert "inner tube" not in again.low_stock()
    assert str(shop.folder) not in repr(shop)


def test_a_long_list_of_orders_says_what_it_leaves_out():
    shop = open_shop()
    [best] = shop.query("SELECT customer, count(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1")
    assert shop.find_orders(best["customer"].upper()).endswith(f"and {best['orders'] - 5} older.")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("look_up_order", [10**30], "There is no order"),
        ("find_orders", ["' OR 1=1 --"], "There are no orders"),
        ("check_stock", ["unicycle"], "The products are: city bike"),
        ("refund", [1189], "Order 1189 is shipped"),
        ("reorder", ["halogen light", 20], "replacement is the LED light"),
        ("reorder", ["bell", 0], "1 to 50"),
        ("reorder", ["bell", 51], "1 to 50"),
        ("send_message", [" ", "Hello"], "someone to go to"),
        ("send_message", ["the customer of order 1190", "Hello"], "No customer is called"),
    ],
)
def test_a_refused_call_changes_nothing(tool, arguments, message):
    shop, fresh = open_shop(), open_shop()
    with pytest.raises(ValueError, match=message):
        getattr(shop, tool)(*arguments)
    assert (repr(shop), records(shop)) == (repr(fresh), records(fresh))


def test_of_many_threads_only_one_gets_the_refund():
    shop = open_shop()
    with ThreadPoolExecutor(8) as pool:
        errors = [job.exception() for job in [pool.submit(shop.refund, 1001) for _ in range(8)]]
    assert sorted(type(error).__name__ for error in errors) == ["NoneType", *["ValueError"] * 7]
