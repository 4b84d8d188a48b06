"""The free-text properties of BIF and XMLBIF. Only a few have an agreed meaning."""

from pgmstudio.formats.network import Network, Node, point

_DESCRIPTIONS = ("comment", "description", "detailed", "short")


def _setting(text: str) -> tuple[str, str]:
    key, _sign, value = text.partition("=")
    return key.strip(' \t\n"').lower(), value.strip()


def describe_node(node: Node, text: str) -> None:
    key, value = _setting(text)
    if key == "position":
        node.position = point(value)
    elif key == "label":
        node.label = value
    elif key in _DESCRIPTIONS and (key, value) != ("description", node.name):
        node.comment = f"{node.comment}\n{value}".strip()


def describe_network(found: Network, text: str) -> None:
    key, value = _setting(text)
    if key in _DESCRIPTIONS:
        found.description = f"{found.description}\n{value}".strip()
