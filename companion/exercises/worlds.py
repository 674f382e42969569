"""Practice worlds for the checks. Their flights are not the lesson's, so no remembered id can pass."""

from collections.abc import Iterable
from typing import Any

from companion.exercises.attempt import Attempt
from companion.models.scripted import tool_call
from companion.wire import Json
from companion.world.travel import Flight, World

FLIGHTS = (
    Flight("QF025", "2027-05-03", 510),
    Flight("LH716", "2027-05-04", 580),
    Flight("AY061", "2027-05-04", 655),
    Flight("TK198", "2027-05-06", 790),
)
DAYS = [flight.date for flight in FLIGHTS]
IDS = [flight.id for flight in FLIGHTS]


def world_with(flights: Iterable[Flight] = FLIGHTS, sold_out: Iterable[str] = (), busy: Iterable[str] = ()) -> World:
    world = World()
    world.flights, world.sold_out = list(flights), set(sold_out)
    world.busy = dict.fromkeys(busy, "Dentist")
    world.calendar = dict(world.busy)
    return world


def call_in(attempt: Attempt, world: World) -> Any:
    return attempt.call(world, scene=scene_of(world))


def scene_of(world: World) -> dict[str, str]:
    """How the world is before the learner's function runs."""
    flights = [
        f"{flight.id} on {flight.date} for ${flight.price}" + (" (sold out)" if flight.id in world.sold_out else "")
        for flight in world.flights
    ]
    return {"Flights": "\n".join(flights) or "none", "World": state_of(world)}


def calls_to_book(flight: Flight) -> list[Json]:
    """What a scripted model asks for, to book the flight and put it on the calendar."""
    entry = tool_call("add_to_calendar", title=f"Flight {flight.id}", date=flight.date)
    return [tool_call("book_flight", flight_id=flight.id), entry]


def state_of(world: World) -> str:
    return f"booked: {[flight.id for flight in world.bookings]}, calendar: {world.calendar}"
