"""A practice world for the lessons' agents. The code and its state are real; the weather and flights are not."""

from companion.world.shop import Shop, open_shop
from companion.world.travel import FLIGHT_TASK, TRAVEL_PROMPT, VARIANTS, World
from companion.world.weather import get_weather
from companion.world.web import search

__all__ = ["FLIGHT_TASK", "TRAVEL_PROMPT", "VARIANTS", "Shop", "World", "get_weather", "open_shop", "search"]
