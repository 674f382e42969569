"""Lesson 10: when the world says no."""

from typing import Any

from openai import OpenAI

from companion import run_tool_agent
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text
from companion.exercises.stage import Stage, costing
from companion.exercises.tool_checks import require_tools_offered
from companion.exercises.values import written
from companion.exercises.verdict import Mistake
from companion.exercises.worlds import DAYS, FLIGHTS, IDS, call_in, calls_to_book, scene_of, state_of, world_with
from companion.world import FLIGHT_TASK, World

NO_FLIGHTS = "With no flight to be had, book nothing and return None."
NEXT_FLIGHT = "When a flight is sold out, go on to the next one, however many times that takes."
WORLD_SAYS_NO: dict[type[BaseException] | str, str] = {
    "is sold out": "The world says no by raising ValueError. Catch it with try and except, and try the next flight.",
    "is not a date": 'add_to_calendar takes the title first, and then the date: flight["date"].',
    "is already taken": "That day is taken. Look in world.calendar before you book.",
    "There is no flight": 'book_flight takes the id alone: flight["id"].',
}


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
        ([top, middle | {"date": "2027-12-31"}], [], middle | {"date": "2027-12-31"}, "Compare the prices alone."),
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
    attempt.crash_advice = WORLD_SAYS_NO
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
    attempt.crash_advice = WORLD_SAYS_NO
    clash = "Skip a flight whose day is already in world.calendar, and try the next."
    for world, flight, advice in [
        (world_with(), FLIGHTS[0], "Book the cheapest flight, put it on the calendar, and return its id alone."),
        (world_with(sold_out=IDS[:1]), FLIGHTS[1], NEXT_FLIGHT),
        (world_with(flights=[]), None, NO_FLIGHTS),
        (world_with(busy=DAYS[:1]), FLIGHTS[1], clash),
        (world_with(sold_out=IDS[:1], busy=DAYS[1:2]), FLIGHTS[3], f"{NEXT_FLIGHT} {clash}"),
        (world_with(sold_out=IDS), None, NO_FLIGHTS),
        (world_with(busy=DAYS), None, NO_FLIGHTS),
    ]:
        got, flight_id = call_in(attempt, world), flight.id if flight else None
        if "is not a date" in str(attempt.watchdog.last_error):
            raise Mistake("a calendar entry", str(attempt.watchdog.last_error), WORLD_SAYS_NO["is not a date"])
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


def chain_then_agent(client: OpenAI, model: str, world: World) -> int:
    flight: Any = world.search_flights("Tokyo")[0]
    try:
        world.book_flight(flight["id"])
        world.add_to_calendar("Flight to Tokyo", flight["date"])
        return 0
    except ValueError as error:
        if world.bookings:
            world.cancel_booking(flight["id"])
        task = f"{FLIGHT_TASK} A first try failed: {error}"
        return run_tool_agent(task, world.tools, client=client, model=model).tokens


@exercise(
    "10.4",
    "Call the agent only when you need it",
    chain_then_agent,
    "Put the two calls that can fail inside a `try`. All that is new goes under `except ValueError as error:`.",
    "If world.bookings is not empty, the calendar was what failed, and the flight is paid for. Cancel it.",
    'Then run = run_tool_agent(f"{FLIGHT_TASK} {error}", world.tools, client=client, model=model). Return run.tokens.',
    starter="""\
flight = world.search_flights("Tokyo")[0]
world.book_flight(flight["id"])
world.add_to_calendar("Flight to Tokyo", flight["date"])
return 0""",
)
def _chain_then_agent(attempt: Attempt) -> None:
    hand_over = "When the world says no, catch the ValueError and hand the task to run_tool_agent."
    attempt.crash_advice = WORLD_SAYS_NO | {
        "is sold out": hand_over,
        "is already taken": hand_over,
        "There is no booking": "A flight that was sold out was never booked. Cancel only if world.bookings holds it.",
    }
    for world, flight, refusal in [
        (world_with(), FLIGHTS[0], ""),
        (world_with(sold_out=IDS[:1]), FLIGHTS[1], f"Flight {IDS[0]} is sold out"),
        (world_with(busy=DAYS[:1]), FLIGHTS[1], f"{DAYS[0]} is already taken"),
        (world_with(flights=FLIGHTS[3:]), FLIGHTS[3], ""),
    ]:
        each = 300 if world.sold_out else 400
        script = [costing(each, tool_calls=[call]) for call in calls_to_book(flight)] + [costing(each, content="Done.")]
        stage = Stage(attempt, script)
        got = stage.call(world, scene=scene_of(world))
        if not refusal:
            stage.require_calls(0, "The chain can do this one alone. Pay for the agent only after a ValueError.")
        else:
            attempt.require(stage.requests, "a run of the agent", "no call to the model", hand_over)
            told = all_text(stage.messages(1))
            advice = "The agent knows only what you tell it. Put FLIGHT_TASK in its task."
            attempt.require(FLIGHT_TASK in told, f"a task with {FLIGHT_TASK!r}", written(told), advice)
            advice = "Add the error's message to the task, or the agent will walk into the same wall."
            attempt.require(refusal in told, f"a task with {refusal!r}", written(told), advice)
            require_tools_offered(stage, world.tools, "Pass all of world.tools.")
        left_over = "The chain's own booking is still paid for. Cancel it before the agent starts."
        _require_booked(attempt, world, flight.id, "Let the chain, or else the agent, finish the booking.", left_over)
        advice = "The flight must go on the calendar, on its own date."
        attempt.require(world.problem() is None, "a finished trip", state_of(world), advice)
        attempt.compare(got, each * len(stage.requests), "The trip is right. Return run.tokens, or 0 if no agent ran.")


def _require_booked(attempt: Attempt, world: World, flight_id: str | None, advice: str, too_many: str) -> None:
    booked, wanted = [flight.id for flight in world.bookings], [flight_id] if flight_id else []
    advice = too_many if len(booked) > len(wanted) else advice
    attempt.require(booked == wanted, f"booked: {wanted}", state_of(world), advice)
