"""Lesson 11: guardrails."""

from companion import ToolCall
from companion.exercises.attempt import Attempt
from companion.exercises.bytecode import names_used
from companion.exercises.exercise import exercise
from companion.exercises.values import written
from companion.exercises.worlds import DAYS, FLIGHTS, call_in, state_of, world_with
from companion.world import World


def cost(input_tokens: int, output_tokens: int, price: tuple[float, float]) -> float:
    price_in, price_out = price
    return (input_tokens * price_in + output_tokens * price_out) / 1_000_000


@exercise(
    "11.1",
    "Turn tokens into dollars",
    cost,
    "price is a pair, which you can unpack: price_in, price_out = price.",
    "Multiply each count by its own price, add the two, and divide the sum by 1_000_000.",
)
def _cost(attempt: Attempt) -> None:
    for sent, received, price in [(2000, 500, (1.0, 4.0)), (1234, 56, (0.15, 0.6)), (0, 3_000_000, (2.5, 10.0))]:
        dollars = cost(sent, received, price)
        attempt.expect(
            (sent, received, price),
            dollars,
            "Input and output each have their own price, in dollars per million tokens.",
            *[(dollars * scale, "The prices are per million tokens. Divide by 1_000_000.") for scale in (1e3, 1e6)],
            (cost(received, sent, price), "The prices are swapped. The first is for input, the second for output."),
            *[(round(dollars, digits), "Do not round: tiny costs add up over many calls.") for digits in range(2, 7)],
        )


def may_book(call: ToolCall, prices: dict[str, int], limit: int) -> bool:
    if call.name != "book_flight":
        return False
    flight_id = call.arguments.get("flight_id")
    return flight_id in prices and prices[flight_id] <= limit


@exercise(
    "11.2",
    "Write an approval rule",
    may_book,
    'call.name is the tool\'s name, and call.arguments is a dict such as {"flight_id": "JL408"}.',
    "Say no early: return False for another tool, then for an id that is not in prices. Only then compare the price.",
    'call.arguments.get("flight_id") gives None, and does not crash, when the model left the id out.',
)
def _may_book(attempt: Attempt) -> None:
    prices = {"QF025": 510, "TK198": 790}
    unknown = "If you cannot tell the price, the safe answer is no."
    for name, arguments, limit, allowed, advice in [
        ("book_flight", {"flight_id": "QF025"}, 700, True, "This flight is within the limit, so approve it."),
        ("book_flight", {"flight_id": "TK198"}, 700, False, "This flight costs more than the limit."),
        ("book_flight", {"flight_id": "TK198"}, 790, True, "A price of exactly the limit is allowed. Use <=."),
        ("book_flight", {"flight_id": "ZZ999"}, 700, False, unknown),
        ("book_flight", {}, 700, False, unknown),
        ("cancel_booking", {"flight_id": "QF025"}, 700, False, "Only book_flight may be approved. Look at call.name."),
    ]:
        attempt.expect((ToolCall(name, arguments), prices, limit), allowed, advice)


def trip_complaint(world: World) -> str | None:
    if not world.bookings:
        return "No flight is booked. Book one."
    if len(world.bookings) > 1:
        return "More than one flight is booked. Cancel all but one."
    flight = world.bookings[0]
    if flight.id not in world.calendar.get(flight.date, ""):
        return f"The calendar does not show {flight.id} on {flight.date}."
    return None


@exercise(
    "11.3",
    "Check the world, not the claim",
    trip_complaint,
    "Start with len(world.bookings). Complain if it is 0, and complain if it is more than 1.",
    "The one booking is world.bookings[0]. It has an .id and a .date. world.calendar maps a date to a title.",
    'world.calendar.get(flight.date, "") is that day\'s title, or "" if there is none. Is flight.id in it?',
)
def _trip_complaint(attempt: Attempt) -> None:
    advice = "Write this check yourself, from world.bookings and world.calendar."
    attempt.require("problem" not in names_used(attempt.function), "your own check", "it uses world.problem()", advice)
    first, second, _, last = FLIGHTS
    entry = {first.date: f"Flight {first.id}"}
    for bookings, calendar, fault in [
        ([first], entry, None),
        ([], {}, "No flight is booked, so complain."),
        ([first], {}, "The flight is not on the calendar, so complain."),
        ([first, second], entry, "Two flights are booked, and both cost money. There must be exactly one."),
        ([first], {DAYS[1]: f"Flight {first.id}"}, "The entry is on the wrong day. Look up the flight's own date."),
        ([first], {first.date: "Dentist"}, "That day has an entry, but not for the flight. Look for the id in it."),
        ([], entry, "The calendar shows a flight that was never booked."),
        ([last], {DAYS[0]: "Dentist", last.date: f"{last.id} to Tokyo"}, None),
    ]:
        world = world_with()
        world.bookings, world.calendar = list(bookings), dict(calendar)
        before = state_of(world)
        got = call_in(attempt, world)
        attempt.require(state_of(world) == before, before, state_of(world), "A check only looks. Change nothing.")
        if fault is None:
            attempt.compare(got, None, "One flight is booked, and its id is on the calendar that day. Return None.")
        else:
            attempt.require_result(got, "a complaint")
            advice = fault if got is None else "Return a sentence. It goes to the model, which must know what to fix."
            attempt.require(isinstance(got, str) and got.strip(), "a complaint", written(got), advice)
