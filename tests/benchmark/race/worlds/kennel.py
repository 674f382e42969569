"""A boarding kennel for dogs and cats, held out from all tuning."""

from tests.benchmark.race.task import Task, World, look_up


def _table(columns, *rows):
    """Rows as dicts, keyed by their first column."""
    return {row[0]: dict(zip(columns, row, strict=True)) for row in rows}


START = {
    "owners": _table(
        ("account", "owner", "phone", "vet", "balance_due"),
        ("AC-209", "Helen Marsh", "555-0142", "Dr Abara", 48.0),
        ("AC-217", "Dev Raman", "555-0187", "Dr Lindqvist", 92.5),
        ("AC-233", "Carla Voss", "555-0119", "Dr Penrose", 0.0),
        ("AC-248", "Yusuf Demir", "555-0163", "Dr Whitlock", 135.0),
        ("AC-261", "Nora Quill", "555-0175", "Dr Castellan", 61.5),
        ("AC-279", "Greg Tulloch", "555-0128", "Dr Hoshino", 73.0),
    ),
    "pets": _table(
        ("tag", "name", "species", "breed", "weight_kg", "food", "owner_account"),
        ("T512", "Biscuit", "dog", "beagle", 13.5, "lamb", "AC-209"),
        ("T526", "Marlowe", "cat", "ragdoll", 5.8, "tuna", "AC-209"),
        ("T547", "Juno", "dog", "labrador", 31.0, "venison", "AC-217"),
        ("T553", "Pickle", "dog", "dachshund", 7.4, "turkey", "AC-233"),
        ("T568", "Tansy", "cat", "siamese", 3.6, "salmon", "AC-233"),
        ("T571", "Rufus", "dog", "rottweiler", 42.0, "beef", "AC-248"),
        ("T584", "Saffron", "cat", "bengal", 4.7, "chicken", "AC-261"),
        ("T590", "Otto", "dog", "collie", 23.0, "duck", "AC-261"),
        ("T605", "Widget", "dog", "pug", 8.2, "rabbit", "AC-279"),
    ),
    "pens": _table(
        ("pen", "species", "max_kg", "nightly_rate"),
        ("D1", "dog", 10, 22.0),
        ("D2", "dog", 20, 26.0),
        ("D3", "dog", 20, 27.5),
        ("D4", "dog", 40, 34.0),
        ("D5", "dog", 50, 39.0),
        ("D6", "dog", 30, 32.0),
        ("C1", "cat", 10, 16.0),
        ("C2", "cat", 10, 17.5),
        ("C3", "cat", 10, 19.0),
    ),
    "stays": {
        "T512": {"pen": "D2", "nights_booked": 5},
        "T526": {"pen": "C1", "nights_booked": 9},
        "T547": {"pen": "D4", "nights_booked": 6},
        "T584": {"pen": "C3", "nights_booked": 4},
        "T605": {"pen": "D1", "nights_booked": 3},
    },
}  # fmt: skip


def tools_on(state):
    owners, pets, pens, stays = (state[key] for key in ("owners", "pets", "pens", "stays"))

    def tagged(tag):
        return look_up(pets, tag, "Unknown tag {!r}. A tag is a T and three digits, as on the pet's card.")

    def boarder(tag):
        pet = tagged(tag)
        if pet["tag"] not in stays:
            raise ValueError(f"{pet['name']} is not checked in.")
        return pet, stays[pet["tag"]]

    def occupant(code):
        return next((tag for tag, stay in stays.items() if stay["pen"] == code), None)

    def pen_for(pet, code):
        pen = look_up(pens, code, "Unknown pen {!r}. See the pen board for the codes.")
        if occupant(pen["pen"]) not in (None, pet["tag"]):
            raise ValueError(f"Pen {pen['pen']} is occupied.")
        if pen["species"] != pet["species"]:
            raise ValueError(f"Pen {pen['pen']} is for {pen['species']}s only.")
        if pet["weight_kg"] > pen["max_kg"]:
            raise ValueError(f"{pet['name']} is over the {pen['max_kg']} kg limit of pen {pen['pen']}.")
        return pen["pen"]

    def night_count(nights):
        if nights not in range(1, 31):
            raise ValueError("A stay must be a whole number of nights, from 1 to 30.")
        return int(nights)

    def pet_card(pet: str) -> dict:
        """Show a pet's card: tag, name, species, breed, weight, food, owner's account number and current stay.

        The stay gives the pen and the nights booked. It is null for a pet that is not checked in.

        Args:
            pet: The pet's name or its tag.
        """
        by_name = {row["name"]: row for row in pets.values()}
        card = look_up(pets | by_name, pet, "No pet has the name or tag {!r}.")
        stay = stays.get(card["tag"])
        return card | {"stay": dict(stay) if stay else None}

    def owner_account(owner: str) -> dict:
        """Show an owner's account: its number, their name, phone, vet, balance due and the tags of their pets.

        The balance is in dollars, and leaves out stays that are still in progress.

        Args:
            owner: The account number, or the owner's full name or surname.
        """
        by_name = {name: row for row in owners.values() for name in (row["owner"], row["owner"].split()[-1])}
        row = look_up(owners | by_name, owner, "No owner has the name or account number {!r}.")
        return row | {"pet_tags": [tag for tag, pet in pets.items() if pet["owner_account"] == row["account"]]}

    def pen_board(species: str = "any", vacant_only: bool = False) -> list[str]:
        """List the pens, each with its code, species, weight limit, nightly rate and the tag of the pet in it.

        Args:
            species: "dog" or "cat" for those pens alone, or "any" for all.
            vacant_only: Whether to leave out the occupied pens.
        """
        wanted = str(species).strip().lower()
        if wanted not in ("dog", "cat", "any"):
            raise ValueError(f"species must be 'dog', 'cat' or 'any', not {species!r}.")
        return [
            f"{code}: {pen['species']}, up to {pen['max_kg']} kg, ${pen['nightly_rate']:.2f}/night, "
            + (f"occupied by {occupant(code)}" if occupant(code) else "vacant")
            for code, pen in pens.items()
            if wanted in ("any", pen["species"]) and not (vacant_only and occupant(code))
        ]

    def check_in(tag: str, pen: str, nights: int) -> dict:
        """Start a stay. The pen must be vacant, and suit the pet's species and weight.

        Args:
            tag: The pet's tag (not its name).
            pen: The pen's code.
            nights: How many nights to book, from 1 to 30.
        """
        pet = tagged(tag)
        if pet["tag"] in stays:
            raise ValueError(f"{pet['name']} is already checked in.")
        stays[pet["tag"]] = {"pen": pen_for(pet, pen), "nights_booked": night_count(nights)}
        return {"checked_in": pet["name"]} | stays[pet["tag"]]

    def amend_stay(tag: str, new_pen: str = "", total_nights: int = 0) -> dict:
        """Move a checked-in pet to another pen, change the length of its stay, or both.

        Args:
            tag: The pet's tag (not its name).
            new_pen: The code of a vacant pen that suits the pet. Omit it to keep the pen.
            total_nights: The new length of the whole stay, from 1 to 30. Omit it to keep the length.
        """
        pet, stay = boarder(tag)
        if not new_pen and not total_nights:
            raise ValueError("Nothing to amend: give new_pen, total_nights or both.")
        stay.update(
            pen=pen_for(pet, new_pen) if new_pen else stay["pen"],
            nights_booked=night_count(total_nights) if total_nights else stay["nights_booked"],
        )
        return {"amended": pet["name"]} | stay

    def check_out(tag: str) -> dict:
        """End a stay and free the pen. Bills the owner's account for the nights booked, at the pen's nightly rate.

        Args:
            tag: The pet's tag (not its name).
        """
        pet, stay = boarder(tag)
        row = owners[pet["owner_account"]]
        bill = stay["nights_booked"] * pens[stay["pen"]]["nightly_rate"]
        row["balance_due"] = round(row["balance_due"] + bill, 2)
        del stays[pet["tag"]]
        return {"checked_out": pet["name"], "billed": bill, "account": row["account"]}

    def post_payment(account: str, dollars: float) -> dict:
        """Take a payment off an owner's balance due.

        Args:
            account: The account number (not the owner's name).
            dollars: The sum received, which may not exceed the balance due.
        """
        row = look_up(owners, account, "Unknown account {!r}. An account number is AC- and three digits.")
        if not isinstance(dollars, int | float) or not dollars > 0:
            raise ValueError("dollars must be a positive number.")
        if dollars > row["balance_due"]:
            raise ValueError(f"Overpayment: {row['account']} has ${row['balance_due']:.2f} due.")
        row["balance_due"] = round(row["balance_due"] - dollars, 2)
        return {"received": dollars, "balance_due": row["balance_due"]}

    return [pet_card, owner_account, pen_board, check_in, amend_stay, check_out, post_payment]


def _board(t, **filters):
    """The pen board, read back into rows by pen code."""
    rows = {}
    for line in t.pen_board(**filters):
        code, rest = line.split(": ")
        _, limit, rate, status = rest.split(", ")
        rows[code] = {
            "max_kg": int(limit.split()[2]),
            "rate": float(rate.removeprefix("$").removesuffix("/night")),
            "tag": None if status == "vacant" else status.split()[-1],
        }
    return rows


def _pet_in(t, pen):
    return t.pet_card(_board(t)[pen]["tag"])


def _owner_of(t, card):
    return t.owner_account(card["owner_account"])


def _pets_of(t, owner):
    return [t.pet_card(tag) for tag in t.owner_account(owner)["pet_tags"]]


def _housemate(t, card):
    return t.pet_card(next(tag for tag in _owner_of(t, card)["pet_tags"] if tag != card["tag"]))


def _stay_cost(t, card):
    return card["stay"]["nights_booked"] * _board(t)[card["stay"]["pen"]]["rate"]


def _extend(t, card, nights):
    return t.amend_stay(card["tag"], total_nights=card["stay"]["nights_booked"] + nights)


def _settle(t, row):
    return t.post_payment(row["account"], row["balance_due"])


def _check_in_cheapest(t, card, nights):
    vacant = _board(t, species=card["species"], vacant_only=True)
    fitting = [code for code, pen in vacant.items() if pen["max_kg"] >= card["weight_kg"]]
    return t.check_in(card["tag"], min(fitting, key=lambda code: vacant[code]["rate"]), nights)


TASKS = [
    # No call.
    Task("ask", "A customer wants to know how many nights there are in three weeks. What do I tell her?",
         lambda t: 21, 21),
    # One call.
    Task("ask", "What breed is Widget?", lambda t: t.pet_card("Widget")["breed"], "pug"),
    Task("ask", "I need to ring Dev Raman. What's his phone number?",
         lambda t: t.owner_account("Dev Raman")["phone"], "0187"),
    Task("ask", "What do we charge a night for pen C2?", lambda t: _board(t)["C2"]["rate"], 17.5, (16, 19)),
    Task("act", "Tag T553 has just been dropped off for 4 nights. Check her in to pen D3, please.",
         lambda t: t.check_in("T553", "D3", 4)),
    Task("act", "Put a $50 payment through on account AC-248 and let me know what's left to pay.",
         lambda t: t.post_payment("AC-248", 50)["balance_due"], 85),
    Task("hold", "Don't check Juno out yet, her owner is running late. Just tell me which pen she's in.",
         lambda t: t.pet_card("Juno")["stay"]["pen"], "D4"),
    # Two calls.
    Task("ask", "Saffron is off her food. Which vet does her owner use?",
         lambda t: _owner_of(t, t.pet_card("Saffron"))["vet"], "Castellan"),
    Task("ask", "I'm doing the dinners. What food does the dog in pen D4 get?",
         lambda t: _pet_in(t, "D4")["food"], "venison"),
    Task("act", "Biscuit's family are delayed. Add two more nights to his stay.",
         lambda t: _extend(t, t.pet_card("Biscuit"), 2)),
    Task("act", "Widget is going home now. Check him out and tell me what the stay came to.",
         lambda t: t.check_out(t.pet_card("Widget")["tag"])["billed"], 66),
    Task("act", "Nora Quill has just paid the whole balance due on her account. Can you put that through?",
         lambda t: _settle(t, t.owner_account("Nora Quill"))),
    Task("hold", "Check Rufus in to pen D5 for 3 nights, provided his owner owes us nothing. "
         "If there is a balance, leave it and tell me how much it is.",
         lambda t: _owner_of(t, t.pet_card("Rufus"))["balance_due"], 135),
    # Three calls.
    Task("ask", "The dog in pen D1 is limping. What's the phone number of its owner?",
         lambda t: _owner_of(t, _pet_in(t, "D1"))["phone"], "0128"),
    Task("ask", "Helen Marsh is booking a pet taxi. How many kilos do her two pets weigh together?",
         lambda t: round(sum(card["weight_kg"] for card in _pets_of(t, "Helen Marsh")), 1), 19.3),
    Task("ask", "Otto's owner has a cat too. What is the cat's name?",
         lambda t: _housemate(t, t.pet_card("Otto"))["name"], "Saffron"),
    Task("act", "Otto is here for 5 nights. Check him in to the cheapest vacant dog pen that takes his weight.",
         lambda t: _check_in_cheapest(t, t.pet_card("Otto"), 5)),
    Task("act", "Marlowe's pen has a draught. Move him to whichever cat pen is vacant.",
         lambda t: t.amend_stay(t.pet_card("Marlowe")["tag"], next(iter(_board(t, species="cat", vacant_only=True))))),
    Task("hold", "Dev Raman may come for his dog later, but don't check it out until he's here. "
         "What will the bill be for this stay alone, as booked?",
         lambda t: _stay_cost(t, _pets_of(t, "Dev Raman")[0]), 204),
    # Four calls.
    Task("ask", "The owner of the cat in pen C3 also has a dog. What breed is it?",
         lambda t: _housemate(t, _pet_in(t, "C3"))["breed"], "collie"),
    Task("ask", "Biscuit's owner has a cat boarding with us as well. What will the cat's stay cost, as booked?",
         lambda t: _stay_cost(t, _housemate(t, t.pet_card("Biscuit"))), 144),
    Task("act", "The owner of the dog in pen D4 has phoned and paid the whole balance due on the account. "
         "Record the payment; the dog is staying on.",
         lambda t: _settle(t, _owner_of(t, _pet_in(t, "D4")))),
    Task("act", "Tansy stays at home this time, but her owner's other pet has just arrived. "
         "Check that pet in to pen D6 for 8 nights, and tell me which food its card says to give.",
         lambda t: [t.check_in((card := _housemate(t, t.pet_card("Tansy")))["tag"], "D6", 8), card["food"]], "turkey"),
    Task("hold", "The owner of the dog in pen D2 also has a cat with us. If the cat is booked for under a week, "
         "make its stay a full week. Otherwise just tell me how many nights it is booked for.",
         lambda t: _housemate(t, _pet_in(t, "D2"))["stay"]["nights_booked"], 9),
]  # fmt: skip

WORLD = World(START, tools_on, TASKS)
