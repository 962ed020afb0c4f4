import re
from pathlib import Path


def test_the_example_of_the_core_runs():
    page = (Path(__file__).parents[3] / "docs" / "analysis.md").read_text("utf-8")
    exec(re.findall(r"```python\n(import physics_core.*?)```", page, re.S)[0], {})
