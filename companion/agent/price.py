"""What each call of a run costs."""

from openai import OpenAI

from companion.agent.options import Options
from companion.errors import SetupError
from companion.usage import LOCAL_HOSTS, Price, fixed_price, published_price


def price_for(model: str, client: OpenAI, family: list[Options]) -> Price | None:
    """`family` holds the options of the run, and then those of each run above it."""
    for options in family:
        if options.price is not None and options.model == family[0].model:
            return fixed_price(*options.price)
    has_budget = any(options.max_cost is not None for options in family)
    if not has_budget and client.base_url.host in LOCAL_HOSTS:
        return None
    price = published_price(model, str(client.base_url))
    if price is None and has_budget:
        raise SetupError(
            f"max_cost cannot be enforced, because {model} has no known price. Give its dollars per "
            "million tokens in and out, such as price=(1.0, 4.0), or use token_budget= instead."
        )
    return price
