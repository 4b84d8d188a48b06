"""The table of each activity's topics. A document opens on the first that applies to it."""

import pkgutil
from collections.abc import Callable

from pgmstudio.explain.methods import method_heading
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.group import Topic
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import N_, _
from pgmstudio.inference.codes.reception import is_code, is_parity_code
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.inference.sampling.options import Method
from pgmstudio.inference.search.options import Strategy
from pgmstudio.model.document import Document
from pgmstudio.model.state_space import Estimation
from pgmstudio.model.unrolling import stretch

_places: list[str] = []


def import_all() -> None:
    """For a worker to call once the window is up, so that no click waits for an import."""
    for place in _places:
        pkgutil.resolve_name(place)


def _at(place: str) -> Callable[[Studio], Activity]:
    """A topic is imported apart from the window, so that the window opens without it."""
    _places.append(whole := f"pgmstudio.gui.{place}")

    def make(studio: Studio) -> Activity:
        kind: type[Activity] = pkgutil.resolve_name(whole)
        shield_overrides()
        return kind(studio)

    return make


def _headed(*names: str) -> Callable[[], dict[str, str]]:
    return lambda: {name: method_heading(name) for name in names}


def _graph_searches() -> dict[str, str]:
    from pgmstudio.gui.activities.learn.structure.methods import SHOWN_METHODS

    return {name: _(each.title) for name, each in SHOWN_METHODS.items()}


def _is_gaussian(source: Document) -> bool:
    return source.is_gaussian


def _is_discrete(source: Document) -> bool:
    return not source.is_gaussian


def _is_state_space(source: Document) -> bool:
    return isinstance(source.template, Estimation)


def _is_derived_whole(source: Document) -> bool:
    slices = source.slices
    return slices is None or len(stretch(source.model, slices)) == slices.length


def _has_trellis(source: Document) -> bool:
    sent = source.template
    return (
        isinstance(sent, Transmission)
        and sent.family in ("convolutional", "turbo")
        and not source.frames
    )


def _is_plain(source: Document) -> bool:
    return source.is_plain_network


def _has_tables(source: Document) -> bool:
    return source.model.directed and not source.is_gaussian


def _has_potentials(source: Document) -> bool:
    return not (source.model.has_arrows or source.is_gaussian or is_code(source))


QUERY = {
    "code": Topic(N_("Code"), _at("activities.codes.topic:CodeTopic"), is_code),
    "sequence": Topic(
        N_("Sequence"),
        _at("activities.sequence.activity:SequenceActivity"),
        lambda source: source.slices,
    ),
    "kalman": Topic(N_("Filter"), _at("activities.kalman.query:KalmanQuery"), _is_state_space),
    "model": Topic(N_("Graph"), _at("activities.query.activity:QueryActivity"), _is_derived_whole),
}
INDEPENDENCE = {
    "model": Topic(N_("Independence"), _at("activities.independence.activity:IndependenceActivity"))
}
STEPS = {
    "decoder": Topic(N_("Decoder"), _at("activities.codes.decoding:DecodingTopic"), is_parity_code),
    "trellis": Topic(
        N_("Decoder"), _at("activities.codes.trellis_steps:TrellisSteps"), _has_trellis
    ),
    "kalman": Topic(N_("Filter"), _at("activities.kalman.steps:KalmanSteps"), _is_state_space),
    "gaussian": Topic(
        N_("Messages"), _at("activities.gaussians.steps:GaussianSteps"), _is_gaussian
    ),
    "model": Topic(
        N_("General algorithms"),
        _at("activities.steps.activity:StepsActivity"),
        _is_discrete,
        algorithms=_headed("belief-propagation", "elimination", "junction-tree"),
    ),
}
SAMPLE = {
    "samplers": Topic(
        N_("Samplers"),
        _at("activities.sample.samplers.activity:Samplers"),
        _is_discrete,
        algorithms=_headed(*Method),
    ),
    "chains": Topic(
        N_("Markov chains"),
        _at("activities.sample.chains.activity:ChainsActivity"),
        _is_discrete,
        opens=lambda source: source.only_chain,
    ),
    "search": Topic(
        N_("MAP search"),
        _at("activities.sample.search:SearchTopic"),
        _is_discrete,
        algorithms=_headed(*Strategy),
    ),
    "compare": Topic(N_("Compare"), _at("activities.sample.compare:CompareTopic"), _is_discrete),
    "gaussian": Topic(
        N_("Sample"), _at("activities.gaussians.no_sampling:NoSampling"), _is_gaussian
    ),
}
LEARN = {
    "data": Topic(N_("Data"), _at("activities.learn.data.topic:DataTopic")),
    "tables": Topic(N_("Tables"), _at("activities.learn.tables.topic:TablesTopic"), _has_tables),
    "em": Topic(N_("EM"), _at("activities.learn.em.topic:EmTopic"), _has_tables),
    "potentials": Topic(
        N_("Potentials"), _at("activities.learn.em.potentials:PotentialsTopic"), _has_potentials
    ),
    "scores": Topic(N_("Scores"), _at("activities.learn.structure.scores:ScoresTopic"), _is_plain),
    "search": Topic(
        N_("Search"),
        _at("activities.learn.structure.search:GraphSearchTopic"),
        _is_plain,
        algorithms=_graph_searches,
    ),
    "evaluate": Topic(N_("Evaluate"), _at("activities.learn.evaluate:EvaluateTopic"), _is_plain),
    "questions": Topic(N_("Quiz"), _at("practice.topic:QuestionsTopic")),
}
