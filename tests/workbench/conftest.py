import pytest


@pytest.fixture
def asker(app, upload, tmp_path):
    """Uploads files or texts, and gives a function that asks their link's routes."""

    def asker(*inputs):
        paths = [tmp_path / f"{n}.mlir" if isinstance(one, str) else one for n, one in enumerate(inputs)]
        for path, one in zip(paths, inputs, strict=True):
            if isinstance(one, str):
                path.write_text(one, "utf-8")
        url = upload(*paths)
        return lambda route, **query: app.test_client().get(url + route, query_string=query)

    return asker
