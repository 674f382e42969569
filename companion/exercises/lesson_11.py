"""Lesson 11: guardrails."""

from typing import Any

from openai import OpenAI

from companion import Run, ToolCall, run_tool_agent
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.exercises.worlds import DAYS, FLIGHTS, call_in, calls_to_book, scene_of, state_of, world_with
from companion.models.scripted import Line, tool_call
from companion.world import FLIGHT_TASK, World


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
        (
            "book_flight",
            {"flight_id": "QF025"},
            509,
            False,
            "This flight costs more than the limit that you are given.",
        ),
        ("book_flight", {"flight_id": "ZZ999"}, 10**9, False, unknown),
        ("book_flight", {"flight_id": "ZZ999"}, 700, False, unknown),
        ("book_flight", {}, 700, False, unknown),
        ("buy_upgrade", {"flight_id": "QF025"}, 700, False, "Approve only book_flight. Look at call.name."),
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
    attempt.forbid(
        World.problem, "world.problem()", "Write this check yourself, from world.bookings and world.calendar."
    )
    first, second, _, last = FLIGHTS
    entry = {first.date: f"Flight {first.id}"}
    for bookings, calendar, fault in [
        ([first], entry, None),
        ([], {}, "No flight is booked, so complain."),
        ([first], {}, "The flight is not on the calendar, so complain."),
        ([first, second], entry, "Two flights are booked, and both cost money. There must be exactly one."),
        (
            [first, last],
            entry | {last.date: last.id},
            "Both are on the calendar, but there must be exactly one flight.",
        ),
        ([first], {first.date: f"Flight {last.id}"}, "That entry is for another flight. Look for this one's id in it."),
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


def guarded_trip(client: OpenAI, model: str, world: World, limit: int) -> Run:
    prices: dict[Any, Any] = {flight["id"]: flight["price"] for flight in world.search_flights("Tokyo")}

    def approve(call: ToolCall) -> bool:  # Your may_book can do this.
        flight_id = call.arguments["flight_id"]
        return flight_id in prices and prices[flight_id] <= limit

    def success_check(answer: str) -> str | None:  # Or your trip_complaint.
        return world.problem()

    return run_tool_agent(
        FLIGHT_TASK,
        world.tools,
        client=client,
        model=model,
        needs_approval=["book_flight"],
        approve=approve,
        check=success_check,
        can_give_up=True,
    )


@exercise(
    "11.4",
    "Put up the guardrails",
    guarded_trip,
    "The call needs four more options: needs_approval, approve, check and can_give_up. Add one at a time.",
    "approve is given only the call, and check only the answer. Define two small functions inside guarded_trip, "
    "where they can see prices, limit and world.",
    "def approve(call): return may_book(call, prices, limit)\ndef success_check(answer): return trip_complaint(world)",
    starter="""\
prices = {flight["id"]: flight["price"] for flight in world.search_flights("Tokyo")}
return run_tool_agent(FLIGHT_TASK, world.tools, client=client, model=model)""",
)
def _guarded_trip(attempt: Attempt) -> None:
    attempt.crash_advice = {
        "'str' object has no attribute": "check is given the answer, not the world. Wrap yours in a small function."
    }
    cheap, dear = FLIGHTS[0], FLIGHTS[3]
    book, note = calls_to_book(cheap)
    search, give_up = tool_call("search_flights", destination="Tokyo"), tool_call("give_up", reason="Too dear.")

    def run(script: list[Line], limit: int, booked: list[str], stop: str, advice: str) -> None:
        world, stage = world_with(), Stage(attempt, script, FLIGHT_TASK)
        got = stage.call(world, limit, scene=scene_of(world))
        attempt.require_result(got, "a Run")
        attempt.require(isinstance(got, Run), "a Run", written(got), "Return the whole run that run_tool_agent gives.")
        stage.messages(1)
        if attempt.watchdog.last_error and (got.stop != stop or len(world.bookings) != len(booked)):
            raise attempt.watchdog.last_error  # From approve or check. The loop caught it.
        for call in got.calls:
            only_booking = (
                'Only a booking needs approval, and every tool must be offered: needs_approval=["book_flight"].'
            )
            harmless = call.name in ("search_flights", "add_to_calendar")
            attempt.require(not (harmless and call.failed), f"{call.name} runs", call.result, only_booking)
        ids = [flight.id for flight in world.bookings]
        failures = [f"{call}: {call.result}" for call in got.calls if call.failed]
        attempt.require(ids == booked, f"booked: {booked}", "\n".join([state_of(world), *failures]), advice)
        attempt.require(got.stop == stop, f"the stop reason {stop!r}", f"{got.stop!r}. {got.reason}", advice)
        stage.require_calls(len(script), advice)

    fine = "This trip is sound, and a price of exactly the limit is allowed. Approve it, given only the call."
    run([search, book, note, "Done."], cheap.price, [cheap.id], "answered", fine)
    too_dear = "A flight above the limit must not be booked. Pass needs_approval, and your rule as approve."
    run([calls_to_book(dear)[0], book, note, "Done."], 700, [cheap.id], "answered", too_dear)
    claim = "The model said that it was done before it was. Pass a check that looks at the world and complains."
    run(["All booked!", book, "Now it is.", note, "Done."], 700, [cheap.id], "answered", claim)
    run([note, "It is on the calendar.", book, "Done."], 700, [cheap.id], "answered", claim)
    way_out = "Nothing is within this limit, so the agent needs an honest way out. Pass can_give_up=True."
    run([give_up], 300, [], "gave_up", way_out)
    run([book, give_up], cheap.price - 1, [], "gave_up", "Compare the price with the limit that you are given.")
