"""Icons from the Material Design set, in the theme's colours."""

from PySide6.QtGui import QIcon

from pgmstudio.gui.theme import Theme


def icon(name: str, theme: Theme, inverts: bool = False) -> QIcon:
    """`inverts` is for a button that turns dark when it is chosen."""
    import qtawesome

    chosen = theme.on_accent if inverts else theme.ink
    result: QIcon = qtawesome.icon(
        f"mdi6.{name}",
        color=theme.ink,
        color_active=theme.ink,
        color_on=chosen,
        color_on_active=chosen,
        color_disabled=theme.outline,
    )
    return result
