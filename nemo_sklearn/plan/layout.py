"""Where each step stands among the routes, and which fields and columns it has."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.plan.routes import OTHERS
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.operators import runs_stock


class Place:
    """A step, as it runs at its place in a recipe."""

    def __init__(
        self, step: Step, path: tuple[str, ...], column: str, routes: Mapping[str, list["Place"]]
    ) -> None:
        self.step = step
        self.path = path
        """Its name, after those of the routers and routes that lead to it."""
        self.name = ".".join(path)
        """The name in reasons and reports."""
        self.column = column
        """The name of its score. Steps of one name on a router's different routes share it."""
        self.routes = routes

    @property
    def is_reason(self) -> bool:
        """Whether a record can be rejected under this name."""
        return self.step.rejects and not (self.routes and OTHERS in self.step.operator.routes)

    @property
    def is_batched(self) -> bool:
        """Whether it is one of our filters, whose batch form may stand for `score_document`."""
        operator = self.step.operator
        return isinstance(operator, BatchFilter) and runs_stock(operator, "score_document")

    @property
    def value_type(self) -> type | None:
        """If it is one of our filters and judges a value that is not text, the value's type."""
        operator = self.step.operator
        if not self.step.reads_text and self.is_batched and runs_stock(operator, "keep_document"):
            return str if operator.score_type is str else float
        return None

    @property
    def columns(self) -> dict[str, type]:
        """The type of each column by its suffix; `object` if only the values will tell."""
        operator = self.step.operator
        if self.routes:
            return dict(operator.columns)
        if self.is_batched:
            return {"": operator.score_type, **operator.columns}
        return {"": object if self.step.is_filter else str}

    @cached_property
    def features(self) -> dict[str, str]:
        """The names of the columns of numbers that `ScoreTransformer` gives, by their suffix."""
        if not self.step.is_filter or self.step.stage == "Filter":
            return {}
        # A filter's score has a number even where it is stored as a string.
        columns: dict[str, type] = {} if self.routes else {"": float}
        columns |= self.step.operator.columns if self.routes or self.is_batched else {}
        return {key: suffixed(self.column, key) for key, kind in columns.items() if kind is not str}

    @property
    def outputs(self) -> dict[str, str]:
        """The fields that the step adds, by the suffix of their column."""
        output = self.step.output_field
        if output is None or (output == self.step.field and not self.step.is_filter):
            return {}
        return {key: suffixed(output, key) for key in self.columns}


def suffixed(name: str, suffix: str) -> str:
    """The name of one of a step's columns."""
    return f"{name}_{suffix}" if suffix else name


def lay_out(steps: Sequence[Step]) -> list[Place]:
    """The places of the steps that are not dropped. A router's place holds those on its routes."""
    owners: dict[str, tuple[str, ...]] = {step.name: (step.name,) for step in steps}

    def place(step: Step, route: tuple[str, ...], router: Step | None) -> Place:
        path = (*route, step.name)
        # Without the routes' names, the path is the same for the steps that share a column.
        owner = path[::2]
        column = step.name if owners.setdefault(step.name, owner) == owner else "_".join(owner)
        if router is not None:
            step = _on_route(step, router, column)
        routes = {
            name: [place(each, (*path, name), step) for each in _running(inner, step)]
            for name, inner in step.routes.items()
        }
        return Place(step, path, column, routes)

    return [place(step, (), None) for step in steps if not step.is_dropped]


def flattened(places: Iterable[Place]) -> Iterator[Place]:
    """Every place in order, with the steps on a router's routes after the router."""
    for place in places:
        yield place
        for inner in place.routes.values():
            yield from flattened(inner)


def feature_names(places: Iterable[Place]) -> list[str]:
    """The columns of `Plan.scores`."""
    return list(dict.fromkeys(name for p in flattened(places) for name in p.features.values()))


def record_fields(places: Iterable[Place]) -> dict[str, bool]:
    """The fields that are read from the records, each with whether it must hold text."""
    read: dict[str, bool] = {}
    added: set[str] = set()
    for place in flattened(places):
        if (name := place.step.field) not in added:
            read[name] = read.get(name, False) or place.step.reads_text
        added.update(place.outputs.values())
    return read


def with_scores(steps: Iterable[Step], reject: bool = True) -> list[Step]:
    """The steps with every score stored: under its filter's name, unless it has a field.

    Without `reject`, the steps only add their scores, and every record is kept.
    """
    return [
        replace(
            step, output_field=step.output_field or step.name, stage=None if reject else "Score"
        )
        if step.kind == "ScoreFilter"
        else step
        for step in steps
        if reject or step.kind != "Filter"
    ]


def with_text_field(steps: Sequence[Step], text_field: str) -> list[Step]:
    """The steps reading `text_field` in place of their one field of text, or else of ``text``."""
    read = [name for name, is_text in record_fields(lay_out(steps)).items() if is_text]
    if len(read) > 1 and "text" not in read:
        raise ValueError(
            f"the text field {text_field!r} cannot stand for the several fields that the steps "
            f"read: {', '.join(sorted(read))}. Name the fields in the pipeline file."
        )
    old = read[0] if len(read) == 1 else "text"
    return [replace(step, field=text_field) if step.field == old else step for step in steps]


def _running(steps: Iterable[Step], router: Step) -> Iterator[Step]:
    """The steps of a route that have something to do."""
    idle = "Filter" if router.stage == "Score" else None
    return (step for step in steps if not step.is_dropped and step.kind != idle)


def _on_route(step: Step, router: Step, column: str) -> Step:
    """`step` reading the router's text, and storing and rejecting if the router does."""
    if step.field == "text":
        step = replace(step, field=router.field)
    if step.kind != "ScoreFilter":
        return step
    output = step.output_field or (column if router.output_field else None)
    return replace(step, output_field=output, stage=router.stage)
