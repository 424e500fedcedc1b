from tests.generators.models.conftest import one_thread

__all__ = ["one_thread"]
