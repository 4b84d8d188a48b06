"""An answer in words, for the terminal and the status bar."""

import math

from pgmstudio.explain.numbers import ProbabilityFormat, from_log, short_of_one, significant
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.results import Beliefs, Best, Convergence, Sampled, Searched
from pgmstudio.inference.sequences.stretch import is_stretch, log_left_out
from pgmstudio.model.errors import Cancelled, Error, ImpossibleEvidence, TooLarge, UnfinishedTable
from pgmstudio.model.model import Model
from pgmstudio.model.spelling import some


def exactness(method: str, convergence: Convergence | Sampled | Searched | None) -> str:
    if convergence is None:
        return _("Exact ({method})").format(method=method)
    return _("Approximate ({method}): {ending}").format(method=method, ending=ending(convergence))


def doubts(sampled: Sampled) -> list[str]:
    """Each reason not to trust a sampler's estimate."""
    reasons = [
        (sampled.trapped, _("zeros tie {names} together, so the chain may be trapped")),
        (sampled.out_of_budget, _("the budget of tries ran out")),
        (sampled.may_cycle, _("every flip was accepted, so the chain may be periodic")),
        (sampled.chains_disagree, _("the chains have not mixed (R-hat {r_hat})")),
        (sampled.too_few, _("too few effective samples ({effective:.0f})")),
    ]
    r_hat = sampled.r_hat or 1.0
    values = {
        "names": some(sampled.trapped),
        "r_hat": f"{r_hat:.2f}" if r_hat < math.inf else "∞",
        "effective": sampled.effective,
    }
    return [text.format(**values) for applies, text in reasons if applies]


def _sampling(sampled: Sampled) -> str:
    count = ngettext("{count:,} sample", "{count:,} samples", sampled.samples)
    text = (
        _("{samples}, seed {seed}, 95% intervals within ±{margin}")
        if sampled.converged
        else _("{samples}, seed {seed}, not reliable: {doubts}")
    )
    return text.format(
        samples=count.format(count=sampled.samples),
        seed=sampled.seed,
        margin=significant(sampled.margin, 2),
        doubts=", ".join(doubts(sampled)),
    )


def ending(convergence: Convergence | Sampled | Searched) -> str:
    if isinstance(convergence, Sampled):
        return _sampling(convergence)
    count = convergence.rounds
    if isinstance(convergence, Searched):
        return ngettext(
            "the best found in {count:,} round, seed {seed}; a better one may exist",
            "the best found in {count:,} rounds, seed {seed}; a better one may exist",
            count,
        ).format(count=count, seed=convergence.seed)
    if convergence.converged:
        text = ngettext("converged after {count} round", "converged after {count} rounds", count)
    elif convergence.stalled:
        text = _("not converged, stalled with no information on a loop")
    elif convergence.period:
        text = _("not converged, oscillating with period {period}")
    else:
        text = ngettext("not converged in {count} round", "not converged in {count} rounds", count)
    return text.format(count=count, period=convergence.period)


def finding_count(count: int) -> str:
    if not count:
        return _("No findings")
    return ngettext("{count:,} finding", "{count:,} findings", count).format(count=count)


def findings_on(model: Model, count: int) -> str:
    """A stretch has a finding of its own, which stands for the other slices."""
    if is_stretch(model):
        return _("{findings} in these slices").format(findings=finding_count(count - 1))
    return finding_count(count)


def normaliser(
    model: Model, beliefs: Beliefs, findings: int, prior: Beliefs | None = None
) -> list[str]:
    """P(evidence), Z, or both."""
    if math.isnan(beliefs.log_z):
        return []
    sign = "=" if beliefs.exact else "≥" if beliefs.is_bound else "≈"
    probability = _("P(evidence) {sign} {value}")
    if model.has_arrows:
        log = beliefs.log_z + log_left_out(model)
        return [probability.format(sign=sign, value=from_log(log, 3))] if findings else []
    name = _("Z with evidence") if findings else "Z"
    parts = [f"{name} {sign} {from_log(beliefs.log_z)}"]
    if findings and prior and not beliefs.is_bound:
        parts.append(probability.format(sign=sign, value=from_log(beliefs.log_z - prior.log_z, 3)))
    return parts


def obstacle(error: Error | None) -> str:
    """Why there are no numbers, in a few words."""
    reasons = {
        ImpossibleEvidence: _("Impossible evidence"),
        UnfinishedTable: _("Waiting for the model to be finished"),
        TooLarge: _("Too large for an exact answer"),
        Cancelled: _("Cancelled"),
    }
    return next(
        (text for kind, text in reasons.items() if isinstance(error, kind)), _("No numbers")
    )


def share_text(log: float, write: ProbabilityFormat) -> str:
    """An assignment's probability, from its logarithm; with many variables it is tiny."""
    if -math.inf < log < math.log(10.0**-write.digits):
        return write.fraction(math.exp(log)) or from_log(log, 3)
    return write(math.exp(min(log, 0)), certain=log > -1e-13)


def as_text(model: Model, answer: Beliefs | Best, method: str, findings: int) -> str:
    width = max(map(len, model.variables), default=0)
    summary = [exactness(method, answer.convergence), finding_count(findings)]
    if isinstance(answer, Best):
        lines = [f"{name:{width}}  {state}" for name, state in answer.assignment.items()]
        summary.append(_("ln weight = {value}").format(value=significant(answer.log_weight, 8)))
    else:
        lines = [
            f"{name:{width}}  "
            + "  ".join(
                f"{state}: {short_of_one(probability, 6)}"
                for state, probability in zip(variable.states, answer[name].tolist(), strict=True)
            )
            for name, variable in model.variables.items()
        ]
        summary += normaliser(model, answer, findings)
    return "\n".join([*lines, "", "; ".join(summary)])


def as_data(model: Model, answer: Beliefs | Best) -> dict[str, object]:
    data: dict[str, object]
    if isinstance(answer, Best):
        weight = answer.log_weight if math.isfinite(answer.log_weight) else None
        data = {"assignment": dict(answer.assignment), "log_weight": weight}
    else:
        marginals = {
            name: dict(zip(variable.states, answer[name].tolist(), strict=True))
            for name, variable in model.variables.items()
        }
        log_z = None if math.isnan(answer.log_z) else answer.log_z
        data = {"marginals": marginals, "log_z": log_z}
    data["exact"] = answer.exact
    if isinstance(answer.convergence, Sampled):
        figures = answer.convergence._asdict().items()
        data["converged"] = answer.convergence.converged
        data |= {name: None if value == math.inf else value for name, value in figures}
    elif isinstance(answer.convergence, Searched):
        data |= answer.convergence._asdict()
    elif answer.convergence:
        data |= {"converged": answer.convergence.converged, "rounds": answer.convergence.rounds}
    return data
