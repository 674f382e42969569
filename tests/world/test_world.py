import pytest

from companion import SetupError
from companion.world import World, get_weather, search


def trip(variant, flight_id, date):
    world = World(variant)
    world.book_flight(flight_id)
    world.add_to_calendar("Flight", date)
    return world


def test_the_cheapest_of_twelve_flights_is_listed_first():
    flights = World().search_flights("tokyo, Japan")
    assert len(flights) == 12
    assert flights[0] == {"id": "JL408", "date": "2027-03-14", "price": 640}
    assert World().search_flights("Paris") == World("empty").search_flights("Tokyo") == []


@pytest.mark.parametrize(
    ("variant", "flight_id", "date", "problem"),
    [
        ("normal", " jl408", "2027-03-14", None),
        ("Sold out", "NH212", "2027-03-15", None),
        ("clash", "NH212", "2027-03-15", None),
        ("normal", "NH212", "2027-03-15", "Flight NH212 is not the cheapest possible."),
        ("normal", "JL408", "2027-03-15", "Flight JL408 is not on the calendar on 2027-03-14."),
        ("clash", "JL408", "2027-03-15", "Flight JL408 is booked on a day that is taken."),
    ],
)
def test_the_referee_judges_the_state(variant, flight_id, date, problem):
    assert trip(variant, flight_id, date).problem() == problem


def test_leftovers_are_a_problem():
    world = trip("normal", "JL408", "2027-03-14")
    world.book_flight("NH212")
    assert world.problem() == "More than one flight is booked."
    world.cancel_booking("NH212")
    world.add_to_calendar("Flight", "2027-03-15")
    assert world.problem() == "The calendar has an event on a day with no flight."


def test_with_no_flights_doing_nothing_is_right():
    world = World("empty")
    assert world.problem() is None
    world.add_to_calendar("Flight", "2027-03-14")
    assert world.problem() == "The calendar has an event, but there is no flight."


@pytest.mark.parametrize(
    ("variant", "tool", "arguments", "message"),
    [
        ("normal", "book_flight", ["{flight_id}"], "There is no flight {flight_id}"),
        ("sold_out", "book_flight", ["JL408"], "sold out"),
        ("normal", "cancel_booking", ["JL408"], "no booking"),
        ("normal", "add_to_calendar", ["Flight", "14 March"], "YYYY-MM-DD"),
        ("clash", "add_to_calendar", ["Flight", "2027-03-14"], "already taken"),
    ],
)
def test_a_refused_call_changes_nothing(variant, tool, arguments, message):
    world = World(variant)
    with pytest.raises(ValueError) as refusal:
        getattr(world, tool)(*arguments)
    assert message in str(refusal.value)
    assert repr(world) == repr(World(variant))


def test_each_world_is_fresh():
    trip("normal", "JL408", "2027-03-14")
    assert (World().bookings, World().calendar) == ([], {})


def test_an_unknown_variant_lists_the_real_ones():
    with pytest.raises(SetupError, match="normal, sold_out, empty, clash"):
        World("stormy")


def test_weather():
    assert get_weather(" tokyo, Japan") == "Tokyo: 18 °C, light rain, humidity 82%"
    with pytest.raises(ValueError, match="The cities are"):
        get_weather("Atlantis")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("who won the latest harbour cup?", "won by Veldoria"),
        ("Veldoria's capital", "Port Maren"),
        ("population of Port Maren", "84,300"),
        ("capital of Quenland", "Its capital is Tessaly"),
        ("zebra", "No page matches"),
        ("", "No page matches"),
    ],
)
def test_search_finds_the_best_page(query, found):
    assert found in search(query)
