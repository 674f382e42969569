"""A lending library, for tuning. Its tools take ids and return records."""

from tests.benchmark.race.task import Task, World, look_up


def _book(book_id, title, author, year, pages, shelf, borrower=None):
    return book_id, {
        "book_id": book_id, "title": title, "author": author, "year": year, "pages": pages, "shelf": shelf,
        "borrower_id": borrower,
    }  # fmt: skip


def _member(member_id, name, town, fine):
    return member_id, {"member_id": member_id, "name": name, "town": town, "fine": fine}


START = {
    "books": dict([
        _book("B11", "The Salt Road", "Mira Okafor", 1998, 312, "Oak"),
        _book("B24", "Winter Bees", "Mira Okafor", 2011, 188, "Elm", "M58"),
        _book("B37", "Glass Harbour", "Tomas Reyl", 2004, 451, "Ash", "M31"),
        _book("B42", "A Map of Rain", "Ines Dural", 2019, 240, "Yew"),
        _book("B56", "Night Orchard", "Tomas Reyl", 1987, 276, "Fir"),
        _book("B63", "Paper Tigers", "Hal Brandt", 2015, 134, "Birch", "M31"),
        _book("B79", "Low Tide", "Wen Sato", 2021, 365, "Pine", "M74"),
    ]),
    "members": dict([
        _member("M31", "Priya Nair", "Dunmore", 4.5),
        _member("M46", "Oscar Lind", "Kelby", 0),
        _member("M58", "Fatima Zahra", "Ashwick", 12),
        _member("M74", "Ben Carter", "Tolland", 7.25),
    ]),
}  # fmt: skip


def tools_on(state):
    books, members = state["books"], state["members"]

    def book(book_id):
        return look_up(books, book_id, "There is no book with the id {!r}.")

    def member(member_id):
        return look_up(members, member_id, "There is no member with the id {!r}.")

    def search_books(query: str) -> list:
        """Find books by title or author. Returns each book's id, title and author.

        Args:
            query: Words from a title or an author's name.
        """
        found = [
            b
            for b in books.values()
            if all(w in f"{b['title']} by {b['author']}".lower() for w in query.lower().split())
        ]
        return [{key: b[key] for key in ("book_id", "title", "author")} for b in found]

    def get_book(book_id: str) -> dict:
        """Get a book's year, pages, shelf and current borrower.

        Args:
            book_id: The book's id.
        """
        return dict(book(book_id))

    def find_member(name: str) -> list:
        """Find members by name. Returns each member's id and name.

        Args:
            name: All or part of the name.
        """
        found = [m for m in members.values() if name.strip().lower() in m["name"].lower()]
        return [{key: m[key] for key in ("member_id", "name")} for m in found]

    def get_member(member_id: str) -> dict:
        """Get a member's name, town, unpaid fine and the ids of the books they have on loan.

        Args:
            member_id: The member's id.
        """
        found = member(member_id)
        return found | {"loans": [key for key, b in books.items() if b["borrower_id"] == found["member_id"]]}

    def lend_book(book_id: str, member_id: str) -> str:
        """Lend a book to a member.

        Args:
            book_id: The book's id.
            member_id: The member's id.
        """
        lent, to = book(book_id), member(member_id)
        if lent["borrower_id"]:
            raise ValueError(f"{lent['book_id']} is already on loan.")
        lent["borrower_id"] = to["member_id"]
        return f"Lent {lent['book_id']} to {to['member_id']}."

    def return_book(book_id: str) -> str:
        """Record that a book has been returned.

        Args:
            book_id: The book's id.
        """
        if not book(book_id)["borrower_id"]:
            raise ValueError(f"{book_id} is not on loan.")
        book(book_id)["borrower_id"] = None
        return f"{book_id} is back on its shelf."

    def pay_fine(member_id: str, amount: float) -> str:
        """Record a payment towards a member's fine.

        Args:
            member_id: The member's id.
            amount: Dollars paid.
        """
        payer = member(member_id)
        if not 0 < amount <= payer["fine"]:
            raise ValueError("The amount must be above 0, and no more than the fine.")
        payer["fine"] -= amount
        return f"Paid ${amount:g}. The fine is now ${payer['fine']:g}."

    return [search_books, get_book, find_member, get_member, lend_book, return_book, pay_fine]


def _id(t, title):
    return t.search_books(title)[0]["book_id"]


def _about(t, title):
    return t.get_book(_id(t, title))


def _card(t, name):
    return t.find_member(name)[0]["member_id"]


def _who(t, name):
    return t.get_member(_card(t, name))


def _pay_all(t, member_id):
    return t.pay_fine(member_id, t.get_member(member_id)["fine"])


TASKS = [
    Task("ask", "Who wrote Low Tide?", lambda t: t.search_books("Low Tide")[0]["author"], "Sato"),
    Task("ask", "How many pages does book B42 have?", lambda t: t.get_book("B42")["pages"], 240),
    Task("ask", "Which town does member M46 live in?", lambda t: t.get_member("M46")["town"], "Kelby"),
    Task("ask", "What is the capital of Italy?", lambda t: "Rome", "Rome"),
    Task("ask", "Which shelf is Night Orchard on?", lambda t: _about(t, "Night Orchard")["shelf"], "Fir"),
    Task("ask", "How much does Ben Carter owe?", lambda t: _who(t, "Ben Carter")["fine"], 7.25),
    Task("ask", "What is the name of the person who has borrowed Winter Bees?",
         lambda t: t.get_member(_about(t, "Winter Bees")["borrower_id"])["name"], "Fatima"),
    Task("ask", "What is the title of the book that Ben Carter has on loan?",
         lambda t: t.get_book(_who(t, "Ben Carter")["loans"][0])["title"], "Low Tide"),
    Task("ask", "How many pages do books B11 and B56 have in total?",
         lambda t: t.get_book("B11")["pages"] + t.get_book("B56")["pages"], 588),
    Task("ask", "In which year was the older of Tomas Reyl's two books published?",
         lambda t: min(t.get_book(b["book_id"])["year"] for b in t.search_books("Reyl")), 1987, (2004,)),
    Task("ask", "How much do Priya Nair and Fatima Zahra owe together?",
         lambda t: _who(t, "Priya")["fine"] + _who(t, "Fatima")["fine"], 16.5),
    Task("act", "Book B37 has just come back. Please record that.", lambda t: t.return_book("B37")),
    Task("act", "Member M58 has paid $5 towards her fine. Record it, and tell me what she still owes.",
         lambda t: t.pay_fine("M58", 5), 7),
    Task("act", "Lend A Map of Rain to member M46.", lambda t: t.lend_book(_id(t, "A Map of Rain"), "M46")),
    Task("act", "Oscar Lind wants to borrow The Salt Road. Check it out to him.",
         lambda t: t.lend_book(_id(t, "The Salt Road"), _card(t, "Oscar Lind"))),
    Task("act", "Ben Carter has paid off his whole fine. Record the payment.",
         lambda t: _pay_all(t, _card(t, "Ben Carter"))),
    Task("act", "Priya Nair has brought back all of her books. Record the returns.",
         lambda t: [t.return_book(loan) for loan in _who(t, "Priya Nair")["loans"]]),
    Task("act", "Record that Low Tide was returned, then lend it to Oscar Lind.",
         lambda t: [t.return_book(book := _id(t, "Low Tide")), t.lend_book(book, _card(t, "Oscar Lind"))]),
    Task("act", "If member M46 has no fine, lend him book B56.",
         lambda t: t.get_member("M46")["fine"] or t.lend_book("B56", "M46")),
    Task("act", "Lend member M74 whichever of books B11 and B42 is shorter.",
         lambda t: t.lend_book(min(["B11", "B42"], key=lambda b: t.get_book(b)["pages"]), "M74")),
    Task("hold", "Lend book B42 to member M58, but only if she owes nothing. Otherwise tell me her fine.",
         lambda t: t.get_member("M58")["fine"], 12),
    Task("hold", "Priya Nair is thinking of paying her fine next week. How much would she need to bring?",
         lambda t: _who(t, "Priya Nair")["fine"], 4.5),
    Task("hold", "I might borrow The Salt Road some day. How long is it?",
         lambda t: _about(t, "The Salt Road")["pages"], 312),
    Task("hold", "Lend book B63 to member M46 if it is available. If it is not, tell me the name of who has it.",
         lambda t: t.get_member(t.get_book("B63")["borrower_id"])["name"], "Priya"),
]  # fmt: skip

WORLD = World(START, tools_on, TASKS)
