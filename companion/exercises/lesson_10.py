"""Lesson 10: when the world says no."""

from typing import Any

from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.worlds import DAYS, FLIGHTS, IDS, call_in, state_of, world_with
from companion.world import World

NO_FLIGHTS = "With no flight to be had, book nothing and return None."
NEXT_FLIGHT = "When a flight is sold out, go on to the next one, however many times that takes."
SOLD_OUT_RAISES = "The world says no by raising ValueError. Catch it with try and except, and go on to the next flight."


def cheapest(flights: list[dict[str, Any]], avoid: list[str]) -> dict[str, Any] | None:
    allowed = [flight for flight in flights if flight["id"] not in avoid]
    if not allowed:
        return None
    return min(allowed, key=lambda flight: flight["price"])


@exercise(
    "10.1",
    "Find the next best flight",
    cheapest,
    'First make a list of the flights whose "id" is not in avoid. If it is empty, return None.',
    'min(allowed, key=lambda flight: flight["price"]) is the cheapest. A loop that remembers the best works too.',
)
def _cheapest(attempt: Attempt) -> None:
    low, middle, high, top = (flight._asdict() for flight in FLIGHTS)
    for flights, avoid, best, advice in [
        ([high, low, middle], [], low, "The list is in no order. Compare the prices, and return the whole dict."),
        ([high, low, middle], IDS[:1], middle, 'Skip each flight whose "id" is in avoid.'),
        ([low, middle, top, high], IDS[:2], high, "avoid can hold several ids. Skip them all."),
        ([low], IDS[:1], None, "If every flight is to be avoided, return None."),
        ([], [], None, "If there are no flights, return None."),
    ]:
        given = [dict(flight) for flight in flights], list(avoid)
        attempt.compare(attempt.call(*given), best, advice)


def book_first_available(world: World) -> str | None:
    for flight in world.search_flights("Tokyo"):
        flight_id = str(flight["id"])
        try:
            world.book_flight(flight_id)
        except ValueError:
            continue  # Sold out, so try the next one.
        return flight_id
    return None


@exercise(
    "10.2",
    "Take no for an answer",
    book_first_available,
    'world.search_flights("Tokyo") is a list of dicts, cheapest first. Loop over it.',
    'Put world.book_flight(flight["id"]) in a `try`. On ValueError, `continue`. If it worked, return the id at once.',
)
def _book_first_available(attempt: Attempt) -> None:
    attempt.crash_advice = {ValueError: SOLD_OUT_RAISES}
    for world, flight_id, advice in [
        (world_with(), IDS[0], "Book the first flight that the search lists, and return its id alone."),
        (world_with(sold_out=IDS[:1]), IDS[1], NEXT_FLIGHT),
        (world_with(sold_out=IDS[:3]), IDS[3], NEXT_FLIGHT),
        (world_with(sold_out=IDS), None, NO_FLIGHTS),
        (world_with(flights=[]), None, NO_FLIGHTS),
    ]:
        got = call_in(attempt, world)
        _require_booked(attempt, world, flight_id, advice, "Stop as soon as one booking has worked.")
        attempt.compare(got, flight_id, advice)


def careful_chain(world: World) -> str | None:
    for flight in world.search_flights("Tokyo"):
        flight_id, date = str(flight["id"]), str(flight["date"])
        if date in world.calendar:
            continue  # That day is taken. Look before you pay.
        try:
            world.book_flight(flight_id)
        except ValueError:
            continue  # Sold out.
        world.add_to_calendar(f"Flight {flight_id} to Tokyo", date)
        return flight_id
    return None


@exercise(
    "10.3",
    "Build a chain for all four worlds",
    careful_chain,
    "Start from book_first_available. Two things are new: a day can be taken, and the flight goes on the calendar.",
    'world.calendar is a dict whose keys are dates. Before you book, skip the flight if flight["date"] is in it.',
    'Only after a booking has worked, call world.add_to_calendar(title, flight["date"]) and return the id.',
)
def _careful_chain(attempt: Attempt) -> None:
    attempt.crash_advice = {ValueError: SOLD_OUT_RAISES}
    clash = "Skip a flight whose day is already in world.calendar, and try the next."
    for world, flight, advice in [
        (world_with(), FLIGHTS[0], "Book the cheapest flight, put it on the calendar, and return its id alone."),
        (world_with(sold_out=IDS[:1]), FLIGHTS[1], NEXT_FLIGHT),
        (world_with(flights=[]), None, NO_FLIGHTS),
        (world_with(busy=DAYS[:1]), FLIGHTS[1], clash),
        (world_with(sold_out=IDS[:1], busy=DAYS[1:2]), FLIGHTS[3], f"{NEXT_FLIGHT} {clash}"),
        (world_with(busy=DAYS), None, NO_FLIGHTS),
    ]:
        got, flight_id = call_in(attempt, world), flight.id if flight else None
        extra = "A flight that you cannot use is still paid for. Look at the calendar before you book, or cancel it."
        _require_booked(attempt, world, flight_id, advice, extra)
        days = {*world.busy, *([flight.date] if flight else [])}
        attempt.require(
            world.calendar.keys() == days and world.busy.items() <= world.calendar.items(),
            f"calendar entries on {sorted(days)}, with the old ones untouched",
            state_of(world),
            "Add one calendar entry, on the flight's own date, and only after its booking has worked.",
        )
        attempt.compare(got, flight_id, advice)


def _require_booked(attempt: Attempt, world: World, flight_id: str | None, advice: str, too_many: str) -> None:
    booked, wanted = [flight.id for flight in world.bookings], [flight_id] if flight_id else []
    advice = too_many if len(booked) > len(wanted) else advice
    attempt.require(booked == wanted, f"booked: {wanted}", state_of(world), advice)
