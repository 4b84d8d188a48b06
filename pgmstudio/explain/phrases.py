"""Counts and remarks that many stories share."""

from pgmstudio.i18n import _, ngettext


def row_count(count: int) -> str:
    return ngettext("{count:,} row", "{count:,} rows", count).format(count=count)


def edge_count(count: int) -> str:
    return ngettext("{count:,} edge", "{count:,} edges", count).format(count=count)


def iteration_count(count: int) -> str:
    return ngettext("{count:,} iteration", "{count:,} iterations", count).format(count=count)


def missing_values(count: int) -> str:
    if not count:
        return _("No value is missing.")
    message = ngettext("{count:,} value is missing.", "{count:,} values are missing.", count)
    return message.format(count=count)


def step_of(position: int, count: int) -> str:
    return _("Step {number:,} of {count:,}").format(number=position, count=count)


def message_of(number: int, count: int) -> str:
    return _("Message {number:,} of {count:,}").format(number=number, count=count)


def iteration_of(number: int, count: int) -> str:
    return _("Iteration {number:,} of {count:,}").format(number=number, count=count)


def damping_note(share: float) -> str:
    return _("Damping keeps {share:g} of the old message.").format(share=share)
