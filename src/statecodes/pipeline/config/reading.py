"""The keys that say how a file is read, made from the lists that the command line shares."""

from dataclasses import fields
from typing import Any

from pydantic import Field, PositiveInt, create_model

from statecodes.logs.options import LogOptions
from statecodes.pipeline.config.base import Neighbours, OneOrMore, Section
from statecodes.spaces.options import SpaceOptions
from statecodes.tables.options import TableOptions

_STRICTER = {
    "neighbours": Neighbours,
    "min_count": PositiveInt | None,
    "columns": dict[str, OneOrMore] | None,
}


def _keys(options: type) -> Any:
    names = {each.name for each in fields(options)}

    class Keys(Section):
        def reading(self) -> dict[str, Any]:
            """Return the options for reading that are not at their defaults."""
            return self.model_dump(include=names, exclude_defaults=True)

    keys: dict[str, Any] = {
        name: (_STRICTER.get(name, OneOrMore if kind == list[str] else kind), Field(default))
        for each in fields(options)
        for name, kind, default in [(each.name, each.type, getattr(options(), each.name))]
    }
    return create_model(options.__name__, __base__=Keys, **keys)


TableKeys: Any = _keys(TableOptions)
LogKeys: Any = _keys(LogOptions)
SpaceKeys: Any = _keys(SpaceOptions)
