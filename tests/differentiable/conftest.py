import importlib.util

import pytest


class WithoutTorch(pytest.Module):
    def collect(self):
        pytest.skip("needs PyTorch", allow_module_level=True)


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name != "test_arrays.py" and importlib.util.find_spec("torch") is None:
        return WithoutTorch.from_parent(parent, path=module_path)
