"""A practice airline and calendar. A booking changes the world, and a wrong id is an error."""

import threading
from collections.abc import Callable
from datetime import date as Date
from typing import NamedTuple

from companion.errors import SetupError

FLIGHT_TASK = "Book the cheapest flight to Tokyo and put it on my calendar."
TRAVEL_PROMPT = (
    "You are a travel agent. Your goal is one booked flight, with a calendar event on its date.\n"
    "Use only flight ids that search_flights returned. Never say that something is done unless a tool did it.\n"
    "Work one call at a time: search, then book, then add to the calendar. "
    "If a flight is sold out, book the next cheapest. If its date is taken, cancel it and book the next cheapest.\n"
    "Never keep two bookings. If there are no flights, book nothing and ask the user what to do."
)
"""The four-part prompt that lesson 10 builds."""
VARIANTS = ("normal", "sold_out", "empty", "clash")


class Flight(NamedTuple):
    id: str
    date: str
    price: int


FLIGHTS = [
    Flight(flight_id, f"2027-03-{day}", price)
    for flight_id, day, price in [
        ("UA837", 12, 1180), ("NH107", 12, 905), ("DL275", 13, 860), ("JL002", 13, 990),
        ("JL408", 14, 640), ("AA169", 14, 815), ("NH212", 15, 685), ("SQ011", 15, 940),
        ("KE018", 16, 720), ("CX873", 16, 775), ("BR027", 17, 750), ("AC003", 17, 1025),
    ]
]  # fmt: skip


class World:
    """A fresh world, in one of four variants.

    normal: everything works. sold_out: the cheapest flight is listed, but has no seats left.
    empty: there are no flights. clash: the calendar is already taken on the cheapest flight's day.
    """

    def __init__(self, variant: str = "normal") -> None:
        self.variant = variant.strip().lower().replace(" ", "_").replace("-", "_")
        if self.variant not in VARIANTS:
            raise SetupError(f"There is no world called {variant!r}. Choose from: {', '.join(VARIANTS)}.")
        self.flights = [] if self.variant == "empty" else sorted(FLIGHTS, key=lambda flight: flight.price)
        self.sold_out = {"JL408"} if self.variant == "sold_out" else set()
        self.busy = {"2027-03-14": "Sister's wedding"} if self.variant == "clash" else {}
        self.bookings: list[Flight] = []
        self.calendar: dict[str, str] = dict(self.busy)
        self._lock = threading.Lock()  # The calls of one reply run side by side.

    @property
    def tools(self) -> list[Callable[..., object]]:
        return [self.search_flights, self.book_flight, self.cancel_booking, self.add_to_calendar]

    def search_flights(self, destination: str) -> list[dict[str, str | int]]:
        """List the flights to a city, cheapest first. Prices are in dollars."""
        return [flight._asdict() for flight in self.flights] if "tokyo" in destination.lower() else []

    def book_flight(self, flight_id: str) -> str:
        """Book and pay for one flight, using an id from search_flights."""
        flight = self._find(flight_id, self.flights, "There is no flight {}. Use an id from search_flights.")
        with self._lock:
            if flight.id in self.sold_out:
                raise ValueError(f"Flight {flight.id} is sold out. Call book_flight with another id.")
            if flight in self.bookings:
                raise ValueError(f"Flight {flight.id} is already booked.")
            self.bookings.append(flight)
        return f"Booked {flight.id} on {flight.date} for ${flight.price}."

    def cancel_booking(self, flight_id: str) -> str:
        """Cancel a booked flight, with a full refund."""
        with self._lock:
            flight = self._find(flight_id, self.bookings, "There is no booking for {}.")
            self.bookings.remove(flight)
        return f"Cancelled {flight.id}."

    def add_to_calendar(self, title: str, date: str) -> str:
        """Add an event to the calendar. The date is written YYYY-MM-DD."""
        try:
            day = Date.fromisoformat(date.strip()).isoformat()
        except ValueError:
            raise ValueError(f"{date} is not a date. Write it as YYYY-MM-DD.") from None
        with self._lock:
            if day in self.calendar:
                raise ValueError(f"{day} is already taken by: {self.calendar[day]}.")
            self.calendar[day] = title
        return f"Added '{title}' on {day}."

    def problem(self) -> str | None:
        """What is still wrong with the flight task, judged from the world alone. None if nothing is."""
        possible = [f for f in self.flights if f.id not in self.sold_out and f.date not in self.busy]
        added = sorted(self.calendar.keys() - self.busy.keys())
        if not possible:
            return "The calendar has an event, but there is no flight." if added else None
        if len(self.bookings) != 1:
            return "More than one flight is booked." if self.bookings else "No flight is booked."
        flight = self.bookings[0]
        if flight.date in self.busy:
            return f"Flight {flight.id} is booked on a day that is taken."
        if flight != possible[0]:
            return f"Flight {flight.id} is not the cheapest possible."
        if flight.date not in added:
            return f"Flight {flight.id} is not on the calendar on {flight.date}."
        return "The calendar has an event on a day with no flight." if len(added) > 1 else None

    def __repr__(self) -> str:
        booked = ", ".join(f"{flight.id} on {flight.date} for ${flight.price}" for flight in self.bookings)
        events = ", ".join(f"{day} {title}" for day, title in sorted(self.calendar.items()))
        return f"Practice world ({self.variant})\n  booked:   {booked or 'nothing'}\n  calendar: {events or 'empty'}"

    @staticmethod
    def _find(flight_id: str, among: list[Flight], otherwise: str) -> Flight:
        for flight in among:
            if flight.id == flight_id.strip().upper():
                return flight
        raise ValueError(otherwise.format(flight_id))
