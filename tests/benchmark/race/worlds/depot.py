"""A parcel depot, for tuning. Some of its tools return records, and some sentences."""

import re
from typing import Literal

from tests.benchmark.race.task import Task, World, look_up


def _parcel(code, customer, city, kg, status, van=None):
    return code, {"code": code, "customer": customer, "city": city, "kg": kg, "status": status, "van": van}


START = {
    "parcels": dict([
        _parcel("PX204", "Nora Quill", "Marlow", 14, "waiting"),
        _parcel("PX317", "Sam Ito", "Redcliff", 6, "loaded", "V2"),
        _parcel("PX452", "Sam Ito", "Hexley", 23, "waiting"),
        _parcel("PX568", "Gita Rao", "Hexley", 9, "loaded", "V7"),
        _parcel("PX621", "Leo Marsh", "Redcliff", 31, "waiting"),
        _parcel("PX739", "Edda Voss", "Marlow", 17, "loaded", "V5"),
    ]),
    "vans": {
        "V2": {"van": "V2", "driver": "Hugo Bell", "city": "Redcliff", "leaves_from_gate": 18},
        "V5": {"van": "V5", "driver": "Rita Kwan", "city": "Marlow", "leaves_from_gate": 11},
        "V7": {"van": "V7", "driver": "Omar Diaz", "city": "Hexley", "leaves_from_gate": 26},
    },
}  # fmt: skip
_PER_KG = {"Marlow": 1.5, "Redcliff": 2.25, "Hexley": 3}


def tools_on(state):
    parcels, vans = state["parcels"], state["vans"]

    def parcel(code):
        return look_up(parcels, code, "Unknown tracking code: {}.")

    def open_parcel(code):
        if parcel(code)["status"] == "cancelled":
            raise ValueError(f"{code} has been cancelled.")
        return parcel(code)

    def served(city):
        return look_up({name: name for name in _PER_KG}, city, "We do not deliver to {}.")

    def parcels_of(customer: str) -> list:
        """List the tracking codes of a customer's parcels.

        Args:
            customer: The customer's name.
        """
        return [code for code, row in parcels.items() if customer.strip().lower() in row["customer"].lower()]

    def track_parcel(code: str) -> dict:
        """Get a parcel's customer, destination city, weight, status and van.

        Args:
            code: The tracking code.
        """
        return dict(parcel(code))

    def list_vans() -> list:
        """List the vans, each with its driver, the city it serves and its gate."""
        return [dict(van) for van in vans.values()]

    def quote_price(city: str, kg: float, speed: Literal["standard", "express"] = "standard") -> str:
        """Get the price of sending a parcel.

        Args:
            city: The destination.
            kg: The parcel's weight.
            speed: How fast it goes.
        """
        price = (4 + kg * _PER_KG[served(city)]) * (2 if speed == "express" else 1)
        return f"Sending {kg:g} kg to {served(city)} by {speed} costs ${price:.2f}."

    def load_parcel(code: str, van: str) -> str:
        """Load a parcel onto a van.

        Args:
            code: The tracking code.
            van: The van's id.
        """
        onto = look_up(vans, van, "Unknown van: {}.")["van"]
        open_parcel(code).update(status="loaded", van=onto)
        return f"{code} is now on van {onto}."

    def redirect_parcel(code: str, city: str) -> str:
        """Change a parcel's destination.

        Args:
            code: The tracking code.
            city: The new destination.
        """
        open_parcel(code)["city"] = served(city)
        return f"{code} will now go to {served(city)}."

    def cancel_parcel(code: str) -> str:
        """Cancel a parcel's delivery.

        Args:
            code: The tracking code.
        """
        open_parcel(code).update(status="cancelled", van=None)
        return f"{code} is cancelled."

    return [parcels_of, track_parcel, list_vans, quote_price, load_parcel, redirect_parcel, cancel_parcel]


def _code(t, customer):
    return t.parcels_of(customer)[0]


def _parcel_of(t, customer):
    return t.track_parcel(_code(t, customer))


def _van(t, field, value):
    return next(van for van in t.list_vans() if van[field] == value)


def _price(t, parcel, speed="standard"):
    return re.search(r"\$(.*)\.", t.quote_price(parcel["city"], parcel["kg"], speed))[1]


def _load_for_its_city(t, code):
    return t.load_parcel(code, _van(t, "city", t.track_parcel(code)["city"])["van"])


TASKS = [
    Task("ask", "How heavy is parcel PX621?", lambda t: t.track_parcel("PX621")["kg"], 31),
    Task("ask", "Who drives the van that serves Marlow?",
         lambda t: _van(t, "city", "Marlow")["driver"], "Rita", ("Hugo", "Omar")),
    Task("ask", "What does it cost to send 12 kg to Hexley by express?",
         lambda t: _price(t, {"city": "Hexley", "kg": 12}, "express"), 80),
    Task("ask", "Which ocean lies between Europe and North America?", lambda t: "Atlantic", "Atlantic"),
    Task("ask", "Which city is Gita Rao's parcel going to?", lambda t: _parcel_of(t, "Gita Rao")["city"], "Hexley"),
    Task("ask", "Who is driving the van that carries parcel PX317?",
         lambda t: _van(t, "van", t.track_parcel("PX317")["van"])["driver"], "Hugo", ("Rita", "Omar")),
    Task("ask", "What is the standard price for sending parcel PX204?",
         lambda t: _price(t, t.track_parcel("PX204")), 25),
    Task("ask", "How many kilograms heavier is parcel PX452 than parcel PX568?",
         lambda t: t.track_parcel("PX452")["kg"] - t.track_parcel("PX568")["kg"], 14),
    Task("ask", "From which gate does the van with Edda Voss's parcel leave?",
         lambda t: _van(t, "van", _parcel_of(t, "Edda Voss")["van"])["leaves_from_gate"], 11, (18, 26)),
    Task("ask", "What is the total weight of Sam Ito's parcels?",
         lambda t: sum(t.track_parcel(code)["kg"] for code in t.parcels_of("Sam Ito")), 29),
    Task("ask", "What is the express price for Leo Marsh's parcel?",
         lambda t: _price(t, _parcel_of(t, "Leo Marsh"), "express"), 147.5),
    Task("act", "Cancel parcel PX452.", lambda t: t.cancel_parcel("PX452")),
    Task("act", "Parcel PX204 should go to Redcliff instead. Please change it.",
         lambda t: t.redirect_parcel("PX204", "Redcliff")),
    Task("act", "Leo Marsh no longer wants his parcel delivered. Cancel it.",
         lambda t: t.cancel_parcel(_code(t, "Leo Marsh"))),
    Task("act", "Load parcel PX452 onto Omar Diaz's van.",
         lambda t: t.load_parcel("PX452", _van(t, "driver", "Omar Diaz")["van"])),
    Task("act", "Load parcel PX621 onto the van that serves its destination.",
         lambda t: _load_for_its_city(t, "PX621")),
    Task("act", "Cancel all of Sam Ito's parcels.", lambda t: [t.cancel_parcel(c) for c in t.parcels_of("Sam Ito")]),
    Task("act", "If parcel PX204 is still waiting, redirect it to Hexley.",
         lambda t: t.track_parcel("PX204")["status"] == "waiting" and t.redirect_parcel("PX204", "Hexley")),
    Task("act", "Put Nora Quill's parcel on the van for its city, and tell me who drives that van.",
         lambda t: [_load_for_its_city(t, _code(t, "Nora Quill")), _van(t, "city", "Marlow")["driver"]], "Rita"),
    Task("act", "Redirect Leo Marsh's parcel to the city that Gita Rao's parcel is going to.",
         lambda t: t.redirect_parcel(_code(t, "Leo Marsh"), _parcel_of(t, "Gita Rao")["city"])),
    Task("hold", "Cancel parcel PX568 unless it is already loaded. If it is, just tell me which van it is on.",
         lambda t: t.track_parcel("PX568")["van"], "V7"),
    Task("hold", "What would the standard price of parcel PX621 be if it went to Marlow instead?",
         lambda t: _price(t, t.track_parcel("PX621") | {"city": "Marlow"}), 50.5),
    Task("hold", "Nora Quill has not decided whether to cancel. What is her tracking code?",
         lambda t: _code(t, "Nora Quill"), "PX204"),
    Task("hold", "Load parcel PX452 onto van V7 only if it weighs under 20 kg. Otherwise tell me its weight.",
         lambda t: t.track_parcel("PX452")["kg"], 23),
]  # fmt: skip

WORLD = World(START, tools_on, TASKS)
