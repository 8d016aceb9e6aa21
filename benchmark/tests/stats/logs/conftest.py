import pytest


@pytest.fixture
def save(tmp_path):
    """Write a header and rows of cells to a file under `tmp_path`."""

    def write(name, header, rows):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write
