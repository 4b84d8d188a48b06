import pytest

import pgmstudio as pgm


@pytest.fixture
def load(tmp_path):
    """Load text or bytes as a file of that name."""

    def load(content, name="model"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return pgm.load(path)

    return load


@pytest.fixture
def refusal(load):
    def refusal(content, name="model"):
        with pytest.raises(pgm.FileError) as caught:
            load(content, name)
        return caught.value

    return refusal
