"""The one thing pyproject.toml cannot declare: the cffi extension, in an abi3 wheel."""

from setuptools import setup

setup(
    cffi_modules=["native/build.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
