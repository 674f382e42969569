"""Practice weather. It never changes, so that a lesson's text stays true."""

_WEATHER = {
    "Tokyo": (18, "light rain", 82),
    "Paris": (11, "cloudy", 70),
    "Cairo": (29, "sunny", 25),
    "Oslo": (-3, "snow", 88),
    "Lima": (23, "clear", 64),
    "Nairobi": (26, "thunderstorms", 77),
    "Sydney": (24, "windy", 55),
    "London": (9, "drizzle", 90),
}


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    name = city.partition(",")[0].strip().title()
    if name not in _WEATHER:
        raise ValueError(f"No weather for {city}. The cities are: {', '.join(_WEATHER)}.")
    degrees, sky, humidity = _WEATHER[name]
    return f"{name}: {degrees} °C, {sky}, humidity {humidity}%"
