import pytest

from shiftpoint.io import read_table


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """Read text or bytes as a file."""
    path = tmp_path_factory.mktemp("io") / "table"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read
