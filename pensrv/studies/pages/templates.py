"""The pages' templates, which escape all that they are given."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


def load_templates() -> dict[str, Template]:
    """Compiled now, while no pen is waiting."""
    environment = Environment(
        loader=PackageLoader("pensrv.studies"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "day": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M}",
        "percent": lambda share: f"{share:.0%}",
        "sentence": lambda text: str(text)[:1].upper() + str(text)[1:],
        "counted": lambda count, one, many=None: f"{count:,} {one if count == 1 else many or one + 's'}",
    }
    return {name.removesuffix(".html"): environment.get_template(name) for name in environment.list_templates()}
