from companion.world import open_shop
from companion.world.order_questions import ORDER_QUESTIONS, TEST_ORDERS

IN_SQL = [
    "SELECT sum(total) FROM orders WHERE status = 'delivered'",
    "SELECT product FROM orders GROUP BY product ORDER BY sum(quantity) DESC",
    "SELECT customer FROM orders GROUP BY customer ORDER BY sum(total) DESC",
    "SELECT count(*) FROM (SELECT 1 FROM orders GROUP BY customer HAVING count(*) > 1)",
    "SELECT count(*) FROM orders WHERE strftime('%w', date) = '6'",
    "SELECT count(DISTINCT customer) FROM orders a JOIN orders b USING (customer) "
    "WHERE a.product = 'helmet' AND b.product = 'lock'",
]


def test_each_answer_agrees_with_the_database():
    shop = open_shop()
    orders = shop.query("SELECT * FROM orders")
    expected = [next(iter(shop.query(sql)[0].values())) for sql in IN_SQL]
    assert [answer(orders) for answer in ORDER_QUESTIONS.values()] == expected


def test_the_small_tables_answers_are_as_one_works_them_out():
    assert [answer(TEST_ORDERS) for answer in ORDER_QUESTIONS.values()] == [208, "lock", "Ben", 2, 2, 1]
