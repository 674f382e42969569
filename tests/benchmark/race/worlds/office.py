"""An office, for tuning. Its tools take names and answer in sentences, and one is a calculator."""

import ast
import operator
import re
from typing import Literal

from tests.benchmark.race.task import Task, World, look_up

START = {
    "staff": {
        "Ana Ruiz": {"team": "Design", "manager": "Joy Mensah", "phone": 4172, "leave": 14, "rate": 46},
        "Dev Patel": {"team": "Sales", "manager": "Karl Berg", "phone": 4385, "leave": 3, "rate": 38},
        "Joy Mensah": {"team": "Design", "manager": "Lena Fox", "phone": 4519, "leave": 21, "rate": 67},
        "Karl Berg": {"team": "Sales", "manager": "Lena Fox", "phone": 4806, "leave": 9, "rate": 59},
        "Lena Fox": {"team": "Board", "manager": "nobody", "phone": 4001, "leave": 17, "rate": 94},
    },
    "rooms": {
        "Atlas": {"seats": 12, "bookings": {"Monday": "Karl Berg", "Thursday": "Ana Ruiz"}},
        "Birch": {"seats": 4, "bookings": {"Tuesday": "Dev Patel"}},
        "Coral": {"seats": 8, "bookings": {"Monday": "Joy Mensah"}},
    },
}
Day = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def _evaluate(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return node.value
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("Use only numbers, + - * / and brackets.")


def tools_on(state):
    staff, rooms = state["staff"], state["rooms"]

    def full_name(name):
        names = {short: full for full in staff for short in (full, full.split()[0])}
        return look_up(names, name, "Nobody is called {!r}.")

    def bookings(room):
        return look_up(rooms, room, "There is no room called {!r}.")["bookings"]

    def get_employee(name: str) -> str:
        """Look up an employee's team, manager, phone extension, days of leave left and hourly rate.

        Args:
            name: The employee's name.
        """
        line = "{}: {team} team, manager {manager}, extension {phone}, {leave} days of leave left, ${rate} an hour."
        return line.format(full_name(name), **staff[full_name(name)])

    def list_rooms(day: Day) -> str:
        """List the meeting rooms on a day, with their seats and who has booked them.

        Args:
            day: A weekday.
        """
        return "\n".join(
            f"{name}: {room['seats']} seats, " + (f"booked by {by}" if (by := room["bookings"].get(day)) else "free")
            for name, room in rooms.items()
        )

    def book_room(room: str, day: Day, name: str) -> str:
        """Book a meeting room for an employee.

        Args:
            room: The room's name.
            day: A weekday.
            name: The employee's name.
        """
        if day in bookings(room):
            raise ValueError(f"{room} is already booked on {day}.")
        bookings(room)[day] = full_name(name)
        return f"Booked {room} on {day} for {full_name(name)}."

    def cancel_booking(room: str, day: Day) -> str:
        """Cancel the booking of a meeting room.

        Args:
            room: The room's name.
            day: A weekday.
        """
        if bookings(room).pop(day, None) is None:
            raise ValueError(f"{room} is not booked on {day}.")
        return f"Cancelled. {room} is free on {day}."

    def take_leave(name: str, days: int) -> str:
        """Take days of leave out of an employee's allowance.

        Args:
            name: The employee's name.
            days: How many days.
        """
        person = staff[full_name(name)]
        if not 0 < days <= person["leave"]:
            raise ValueError(f"{full_name(name)} cannot take {days} days.")
        person["leave"] -= days
        return f"Recorded. {full_name(name)} has {person['leave']} days left."

    def calculate(expression: str) -> str:
        """Work out an arithmetic expression.

        Args:
            expression: Numbers with + - * / and brackets.
        """
        return f"{_evaluate(ast.parse(expression.strip(), mode='eval').body):.10g}"

    return [get_employee, list_rooms, book_room, cancel_booking, take_leave, calculate]


def _fact(t, name, pattern):
    return re.search(pattern, t.get_employee(name))[1]


def _boss(t, name):
    return _fact(t, name, r"manager (.*?),")


def _phone(t, name):
    return _fact(t, name, r"extension (\d+)")


def _leave(t, name):
    return int(_fact(t, name, r"(\d+) days"))


def _rate(t, name):
    return int(_fact(t, name, r"\$(\d+)"))


def _room(t, day, pattern):
    return re.search(pattern, t.list_rooms(day))[1]


def _holder(t, room, day):
    return _room(t, day, rf"{room}.*booked by (.*)")


TASKS = [
    Task("ask", "What is Dev Patel's extension?", lambda t: _phone(t, "Dev"), 4385),
    Task("ask", "Who has the Atlas room on Thursday?", lambda t: _holder(t, "Atlas", "Thursday"), "Ana"),
    Task("ask", "What is 3817 times 46?", lambda t: t.calculate("3817 * 46"), 175582),
    Task("ask", "Which planet is closest to the Sun?", lambda t: "Mercury", "Mercury"),
    Task("ask", "What is the extension of Ana Ruiz's manager?", lambda t: _phone(t, _boss(t, "Ana")), 4519, (4172,)),
    Task("ask", "What does Karl Berg earn for 37 hours?", lambda t: t.calculate(f"{_rate(t, 'Karl')} * 37"), 2183),
    Task("ask", "Which team is the person who booked Birch on Tuesday in?",
         lambda t: _fact(t, _holder(t, "Birch", "Tuesday"), r"(\w+) team"), "Sales"),
    Task("ask", "How many more days of leave does Joy Mensah have left than Karl Berg?",
         lambda t: _leave(t, "Joy") - _leave(t, "Karl"), 12),
    Task("ask", "What would 26 hours of work by Dev Patel's manager cost?",
         lambda t: t.calculate(f"{_rate(t, _boss(t, 'Dev'))} * 26"), 1534),
    Task("ask", "I need to ring the manager of whoever booked Coral on Monday. What is the extension?",
         lambda t: _phone(t, _boss(t, _holder(t, "Coral", "Monday"))), 4001, (4519,)),
    Task("ask", "What does a 13-hour workshop cost in wages if Ana Ruiz and Lena Fox both attend?",
         lambda t: t.calculate(f"({_rate(t, 'Ana')} + {_rate(t, 'Lena')}) * 13"), 1820),
    Task("act", "Book Coral on Friday for Ana Ruiz.", lambda t: t.book_room("Coral", "Friday", "Ana")),
    Task("act", "Joy Mensah is taking 5 days off. Record it and tell me how many she has left.",
         lambda t: t.take_leave("Joy", 5), 16),
    Task("act", "Book whichever room is free on Monday for Lena Fox.",
         lambda t: t.book_room(_room(t, "Monday", r"(\w+):.*free"), "Monday", "Lena")),
    Task("act", "Cancel Joy Mensah's room booking on Monday.",
         lambda t: t.cancel_booking(_room(t, "Monday", r"(\w+):.*Joy"), "Monday")),
    Task("act", "Book Birch on Wednesday for Dev Patel's manager.",
         lambda t: t.book_room("Birch", "Wednesday", _boss(t, "Dev"))),
    Task("act", "Karl Berg wants to use up all of his remaining leave. Record that.",
         lambda t: t.take_leave("Karl", _leave(t, "Karl"))),
    Task("act", "Move Dev Patel's Tuesday room booking to Friday, in the same room.",
         lambda t: [t.cancel_booking(room := _room(t, "Tuesday", r"(\w+):.*Dev"), "Tuesday"),
                    t.book_room(room, "Friday", "Dev")]),
    Task("act", "Book a room with at least 10 seats on Wednesday for Ana Ruiz's manager.",
         lambda t: t.book_room(_room(t, "Wednesday", r"(\w+): \d\d seats"), "Wednesday", _boss(t, "Ana"))),
    Task("act", "Record 2 days of leave each for Ana Ruiz and her manager.",
         lambda t: [t.take_leave("Ana", 2), t.take_leave(_boss(t, "Ana"), 2)]),
    Task("hold", "How many days of leave would Ana Ruiz have left if she took 6?", lambda t: _leave(t, "Ana") - 6, 8),
    Task("hold", "Record 2 days of leave for Dev Patel only if he has more than 5 left. If not, say how many he has.",
         lambda t: _leave(t, "Dev"), 3),
    Task("hold", "Which room could Dev Patel still book on Monday?",
         lambda t: _room(t, "Monday", r"(\w+):.*free"), "Birch", ("Atlas", "Coral")),
    Task("hold", "Book Atlas on Monday for Lena Fox. If someone already has it, leave it and give me their extension.",
         lambda t: _phone(t, _holder(t, "Atlas", "Monday")), 4806),
]  # fmt: skip

WORLD = World(START, tools_on, TASKS)
